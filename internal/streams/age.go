package streams

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Age is what tells whether one file's data is older than another's.
type Age struct {
	Name string
	// Modified is in nanoseconds since 1970.
	Modified int64
	// Log is the name of the log that the file is, or was rotated from. If it is
	// empty, only names such as app.log.1 count as rotated.
	Log string
}

// SortByAge puts files in the order in which their data was written, so that in
// a merge the newer value wins.
//
// That is the order of their modification times, unless names say otherwise.
// Copying and compressing change those times, so the files of a series, such as
// day-20240131.csv and day-20240201.csv, swap places until they are in its order.
func SortByAge[F any](files []F, ageOf func(F) Age) {
	type aged struct {
		Age
		file F
	}
	list := make([]aged, len(files))
	for i, file := range files {
		age := ageOf(file)
		age.Name = Uncompressed(age.Name)
		if log := LogOf(age.Name); age.Log == "" && path.Ext(log) == ".log" {
			age.Log = log
		}
		list[i] = aged{age, file}
	}
	slices.SortStableFunc(list, func(a, b aged) int {
		return cmp.Or(cmp.Compare(a.Modified, b.Modified), CompareNames(a.Name, b.Name))
	})
	sortGroups(list, func(a aged) string { return Pattern(a.Name) }, func(group []aged) {
		names := make([]string, len(group))
		for i, a := range group {
			names[i] = a.Name
		}
		if isSeries(names) {
			slices.SortStableFunc(group, func(a, b aged) int { return strings.Compare(a.Name, b.Name) })
		}
	})
	// Rotation counts backwards: app.log.2 is older than app.log.1.
	numbered := func(a aged) string {
		if rotationNumber().MatchString(strings.TrimPrefix(a.Name, a.Log)) {
			return a.Log
		}
		return ""
	}
	sortGroups(list, numbered, func(group []aged) {
		slices.SortStableFunc(group, func(a, b aged) int { return CompareNames(b.Name, a.Name) })
	})
	// The log itself is newer than all that was rotated from it.
	sortGroups(list, func(a aged) string { return a.Log }, func(group []aged) {
		rank := func(a aged) int {
			if ageOf(a.file).Name == a.Log {
				return 1
			}
			return 0
		}
		slices.SortStableFunc(group, func(a, b aged) int { return rank(a) - rank(b) })
	})
	for i, a := range list {
		files[i] = a.file
	}
}

// sortGroups lets sort rearrange the items that share a key, within the places
// that they hold in the list. The empty key is no group.
func sortGroups[T any](list []T, keyOf func(T) string, sort func(group []T)) {
	groups := map[string][]int{}
	for i, item := range list {
		if key := keyOf(item); key != "" {
			groups[key] = append(groups[key], i)
		}
	}
	for _, places := range groups {
		if len(places) == 1 {
			continue
		}
		group := make([]T, len(places))
		for i, place := range places {
			group[i] = list[place]
		}
		sort(group)
		for i, place := range places {
			list[place] = group[i]
		}
	}
}

var (
	rotationNumber = LazyRegexp(`^[-._](0|[1-9]\d{0,2})$`)
	yearFirstDate  = LazyRegexp(`(?:^|\D)((?:19|20)\d\d\D{0,7}(?:0[1-9]|1[0-2]))(?:\D{0,7}[0-3]\d|\D|$)`)
	yearLastDate   = LazyRegexp(`^[0-3]\d[0-3]\d(19|20)\d\d$`)
	number         = LazyRegexp(`\d+`)
)

// isSeries reports whether names of one Pattern sort in the order of time. They
// do if they differ from a year-first date on, or only in a zero-padded counter.
// Other numbers, such as random ids or 31-01-2024, prove nothing.
func isSeries(names []string) bool {
	lowest := slices.Min(names)
	from, to := len(lowest), 0 // where the names differ
	for _, name := range names {
		for i := range len(name) {
			if name[i] != lowest[i] {
				from, to = min(from, i), max(to, i+1)
			}
		}
	}
	if from > to {
		return false
	}
	for _, run := range number().FindAllStringIndex(lowest, -1) {
		digits := lowest[run[0]:run[1]]
		if run[0] <= from && to <= run[1] && len(digits) > 1 && digits[0] == '0' {
			return !yearLastDate().MatchString(digits)
		}
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		date := yearFirstDate().FindStringSubmatchIndex(name)
		return date == nil || date[2] > from
	})
}

// Pattern returns text with a zero for each digit, so that texts which differ
// only in their digits have the same one.
func Pattern(text string) string {
	pattern := []byte(text)
	for i, b := range pattern {
		if isDigit(b) {
			pattern[i] = '0'
		}
	}
	return string(pattern)
}

// CompareNames orders names as people do, with delta9 before delta10.
func CompareNames(a, b string) int {
	for restA, restB := a, b; restA != "" && restB != ""; {
		var pieceA, pieceB string
		pieceA, restA = cutPiece(restA)
		pieceB, restB = cutPiece(restB)
		if isDigit(pieceA[0]) && isDigit(pieceB[0]) {
			pieceA, pieceB = strings.TrimLeft(pieceA, "0"), strings.TrimLeft(pieceB, "0")
		} else {
			pieceA, pieceB = pieceA[:1], pieceB[:1]
		}
		if order := cmp.Or(len(pieceA)-len(pieceB), strings.Compare(pieceA, pieceB)); order != 0 {
			return order
		}
	}
	return strings.Compare(a, b)
}

// cutPiece takes a whole number, or else one byte, from the start of text.
func cutPiece(text string) (piece, rest string) {
	end := 1
	for isDigit(text[0]) && end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// LazyRegexp keeps the compiling out of the program's start.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
