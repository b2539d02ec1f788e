package modeltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const days = 10

// shape is a field of a feed, and how it drifts.
type shape struct {
	name string
	// appears and repeats are the first days on which it occurs, and may occur twice.
	appears, repeats int
	// usual marks a field that its parent always has.
	usual bool
	// A field has either children, or values of a kind for each day.
	children []*shape
	kinds    [days]kind
}

// kind makes a value in its canonical spelling. Bare ones are numbers or booleans in JSON.
type kind func(r *rand.Rand) (text string, bare bool)

func empty(*rand.Rand) (string, bool)     { return "", false }
func boolean(r *rand.Rand) (string, bool) { return fmt.Sprint(r.IntN(2) == 0), true }
func small(r *rand.Rand) (string, bool)   { return fmt.Sprint(r.IntN(2000) - 500), true }
func large(r *rand.Rand) (string, bool)   { return fmt.Sprint(1e13 + r.Int64N(1e13)), true }
func huge(r *rand.Rand) (string, bool)    { return fmt.Sprint(1+r.IntN(9), "000000000000000000007"), true }
func price(r *rand.Rand) (string, bool)   { return fmt.Sprintf("%d.%d", r.IntN(900), 1+r.IntN(9)), true }
func rate(r *rand.Rand) (string, bool)    { return fmt.Sprintf("0.%08d7", r.IntN(1e8)), true }
func code(r *rand.Rand) (string, bool)    { return fmt.Sprintf("0%d", 1000+r.IntN(999)), false }
func date(r *rand.Rand) (string, bool)    { return fmt.Sprintf("2024-03-%d", 10+r.IntN(20)), false }

func moment(ending string) kind {
	return func(r *rand.Rand) (string, bool) {
		return fmt.Sprintf("2024-03-%d 1%d:30:07%s", 10+r.IntN(20), r.IntN(10), ending), false
	}
}

func word(r *rand.Rand) (string, bool) {
	return []string{"red", `say "hi"`, `back\slash`, "größe", "a,b", "x<y&z", "[1]", "it's"}[r.IntN(8)], false
}

func prose(r *rand.Rand) (string, bool) {
	return strings.Repeat("long ", 20+r.IntN(200)) + "end", false
}

// ladders are the ways in which a field's values drift.
var ladders = [][]kind{
	{small, price, word},
	{small, large, huge},
	{small, price, rate},
	{price, large},
	{small, code},
	{empty, small, price},
	{empty, date},
	{empty, word, prose},
	{date, moment(""), word},
	{moment(""), moment(".25"), moment(".123456789")},
	{moment("+00:00"), word},
	{moment("+00:00"), moment("")},
	{boolean, small},
	{word, prose},
	{date, small},
}

// feed makes the days of one random feed.
type feed struct {
	*rand.Rand
	fields []*shape
	named  int
}

// newFeed returns a feed whose fields nest so deep. With no depth, none of them repeats.
func newFeed(seed uint64, depth int) *feed {
	f := &feed{Rand: rand.New(rand.NewPCG(seed, 16))}
	for range 5 {
		f.fields = append(f.fields, f.newShape(depth, false))
	}
	return f
}

func (f *feed) newShape(depth int, usual bool) *shape {
	f.named++
	s := &shape{name: fmt.Sprint("f", f.named), repeats: days, usual: usual}
	if !usual && f.IntN(4) == 0 {
		s.appears = f.IntN(days)
	}
	if depth > 0 && f.IntN(2) == 0 {
		s.repeats = f.IntN(days)
	}
	if depth > 1 && !usual && f.IntN(2) == 0 {
		// One child always has a value. An entry with none leaves no trace until it repeats.
		s.children = []*shape{f.newShape(1, true), f.newShape(depth-1, false), f.newShape(depth-1, false)}
		return s
	}
	ladder := ladders[f.IntN(len(ladders))]
	if text, _ := ladder[0](f.Rand); text == "" && (usual || s.repeats < days) {
		ladder = ladder[1:]
	}
	reached := 0
	for day := range days {
		if day > 0 && reached < len(ladder)-1 && f.IntN(4) == 0 {
			reached++
		}
		rungs := ladder[f.IntN(reached+1) : reached+1]
		s.kinds[day] = func(r *rand.Rand) (string, bool) { return rungs[r.IntN(len(rungs))](r) }
	}
	return s
}

// item is a field as one record or entry has it.
type item struct {
	name    string
	entries []entry
}

// entry is one occurrence of a field: a value, or other fields.
type entry struct {
	text  string
	bare  bool
	items []item
}

// day returns the records of a day. Each starts with an id, which is new unless some are to recur.
func (f *feed) day(day int, recur bool) (records [][]item) {
	for n := range 2 + f.IntN(3) {
		id := 100*(day+1) + n
		if recur && day > 0 && f.IntN(2) == 0 {
			id -= 100
		}
		key := item{name: "id", entries: []entry{{text: fmt.Sprint(id), bare: true}}}
		records = append(records, append([]item{key}, f.items(f.fields, day)...))
	}
	return records
}

func (f *feed) items(shapes []*shape, day int) (items []item) {
	for _, s := range shapes {
		if day < s.appears || !s.usual && f.IntN(4) == 0 {
			continue
		}
		entries := make([]entry, 1)
		if day >= s.repeats && f.IntN(2) == 0 {
			entries = make([]entry, 2+f.IntN(2))
		}
		for i := range entries {
			if s.children != nil {
				entries[i].items = f.items(s.children, day)
			} else {
				entries[i].text, entries[i].bare = s.kinds[day](f.Rand)
			}
		}
		items = append(items, item{s.name, entries})
	}
	return items
}
