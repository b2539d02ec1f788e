package tail

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/internal/streams"
)

const (
	// window is how much of a text's start, and of its end, is hashed in full.
	window = 64 << 10
	// headLines is how many lines have a hash of their own.
	headLines = 64
	// A sample is the sampleBytes before firstSample, and before each double of that.
	firstSample, sampleBytes = 512, 4096
)

// fingerprint stands for a text in the ledger, where the text itself cannot go:
// it may hold a password. It also tells whether a shorter text starts alike.
type fingerprint struct {
	// Heads are the hashes of the text up to the end of each of its first lines.
	Heads   []uint64 `json:"heads"`
	Samples []uint64 `json:"samples,omitempty"`
	// Tail is the hash of the text's last window.
	Tail uint64 `json:"tail"`
}

// fingerprintAt returns the fingerprint of the text before offset.
func (l *openLog) fingerprintAt(offset int64) (fingerprint, error) {
	f := fingerprint{Heads: lineHashes(l.head[:min(offset, int64(len(l.head)))])}
	for end := int64(firstSample); end <= offset; end *= 2 {
		sample, err := l.hashBefore(end, sampleBytes)
		if err != nil {
			return f, err
		}
		f.Samples = append(f.Samples, sample)
	}
	var err error
	f.Tail, err = l.hashBefore(offset, window)
	return f, err
}

func (l *openLog) hashBefore(offset, length int64) (uint64, error) {
	data, err := l.text.before(offset, length)
	return xxhash.Sum64(data), err
}

func lineHashes(head []byte) (hashes []uint64) {
	hash := xxhash.New()
	for line := range bytes.Lines(head) {
		if len(hashes) == headLines || !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		_, _ = hash.Write(line) // it never fails
		hashes = append(hashes, hash.Sum64())
	}
	return hashes
}

// startsLike reports whether the shorter of two texts may be the start of the longer.
func (f fingerprint) startsLike(other fingerprint) bool {
	return isPrefixPair(f.Heads, other.Heads) && isPrefixPair(f.Samples, other.Samples)
}

func isPrefixPair(a, b []uint64) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}

// startsWith reports whether the log starts with a text of that size and fingerprint.
func (l *openLog) startsWith(size int64, text fingerprint) (bool, error) {
	if l.text.size < size || !l.fingerprint.startsLike(text) {
		return false, nil
	}
	tail, err := l.hashBefore(size, window)
	return tail == text.Tail, err
}

// sharedStart returns as much of the log's head as is known to start another text too.
func (l *openLog) sharedStart(other fingerprint) []byte {
	countEqual := func(a, b []uint64) (n int) {
		for n < min(len(a), len(b)) && a[n] == b[n] {
			n++
		}
		return n
	}
	end := 0
	for range countEqual(l.fingerprint.Heads, other.Heads) {
		end += bytes.IndexByte(l.head[end:], '\n') + 1
	}
	if samples := countEqual(l.fingerprint.Samples, other.Samples); samples > 0 {
		end = max(end, min(firstSample<<(samples-1), len(l.head)))
	}
	return l.head[:end]
}

var (
	recordEnd = streams.LazyRegexp(`[\r\n]|(\x01|\||\^A)10=`)
	digits    = streams.LazyRegexp(`\d+`)
	clockTime = streams.LazyRegexp(`\d\d:\d\d:\d\d[.,\d]*|\b1\d{9}[.\d]*`)
)

// startKey is the hash of the log's first line or FIX message. It is the same
// under every name, and however much has been added since.
func (l *openLog) startKey() string {
	first := l.head
	if end := recordEnd().FindIndex(first); end != nil {
		first = first[:end[0]]
	}
	return strconv.FormatUint(xxhash.Sum64(first), 16)
}

// isBanner reports whether a text could be the greeting with which a program starts
// each of its logs: a few lines in which neither a counter nor a clock moves on.
// Two files that share only a banner may well be different logs.
func isBanner(text []byte) bool {
	if countLines(text) > headLines || hasTimes(text) {
		return false
	}
	byPattern := map[string]string{}
	for line := range bytes.Lines(text) {
		pattern := string(digits().ReplaceAll(line, []byte("0")))
		if other, seen := byPattern[pattern]; seen && other != string(line) {
			return false
		}
		byPattern[pattern] = string(line)
	}
	return true
}

// hasTimes reports whether two lines of a text tell different times, as no other log's would.
func hasTimes(text []byte) bool {
	var first []byte
	for line := range bytes.Lines(text) {
		time := clockTime().Find(line)
		if first == nil {
			first = time
		} else if time != nil && !bytes.Equal(time, first) {
			return true
		}
	}
	return false
}

// bannerUpTo reports whether the text before offset is no more than a banner.
func (l *openLog) bannerUpTo(offset int64) bool { return offset <= window && isBanner(l.head[:offset]) }
