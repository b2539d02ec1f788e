package fix

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute/parsers/fix/internal/dictionary"
	"github.com/rowchute/rowchute/udx"
)

const (
	tagBeginString     = 8
	tagBodyLength      = 9
	tagCheckSum        = 10
	tagMsgType         = 35
	tagPossDupFlag     = 43
	tagText            = 58
	tagPossResend      = 97
	tagMessageEncoding = 347
	tagApplVerID       = 1128
)

// tagIndex is a tag's place among those that a scanner has met. Tables by index
// stay small whatever numbers a venue has chosen.
type tagIndex uint32

const noTag = ^tagIndex(0)

// The tags that frame a message have the first indexes, and those that mark it as resent the next.
const (
	beginStringIndex tagIndex = iota
	bodyLengthIndex
	msgTypeIndex
	checkSumIndex
	possDupIndex
	possResendIndex
)

func (t *tagTable) init(j *job) {
	t.job, t.high = j, map[int]tagIndex{}
	first := [...]int{tagBeginString, tagBodyLength, tagMsgType, tagCheckSum, tagPossDupFlag, tagPossResend}
	for _, number := range first {
		t.add(number)
	}
}

type tagInfo struct {
	dictionary.Field
	number int
	read   udx.Reader
	secret bool
	// named means that the job gives the names of its values.
	named bool
	// suspect means that its values may need rewriting even with no marks in them.
	suspect bool
	// special means that the lexer has more to do than note the value.
	special bool
}

// tagTable gives tags their indexes.
type tagTable struct {
	job  *job
	list []tagInfo
	// These have indexes plus one: low those of the standard's tags, and high the others.
	low  [2048]tagIndex
	high map[int]tagIndex
	// caches has one for each separator.
	caches [3]*tagCache
}

// tagCache finds an ordinary tag by its spelling, from the separator before it to
// the "=", with no need to read the digits. A tag has its own slot or none.
type tagCache [1 << cacheBits]cacheSlot

type cacheSlot struct {
	key    uint64
	tag    tagIndex
	length uint32
}

const cacheBits = 12

// cacheKey keeps the bytes of a word up to its first "=".
func cacheKey(word uint64) uint64 {
	const ones = 0x0101010101010101
	x := word ^ '='*ones
	found := (x - ones) &^ x & (0x80 * ones)
	return word & (found ^ (found - 1))
}

// With this multiplier no two tags below 1000 share a slot.
const cacheMultiplier uint64 = 0xe116d8a878800ecf

func cachePlace(key uint64) uint64 { return key * cacheMultiplier >> (64 - cacheBits) }

// find returns the slot of the tag after the separator that starts data, which has
// eight bytes at least.
func (c *tagCache) find(data []byte) *cacheSlot {
	key := cacheKey(binary.LittleEndian.Uint64(data))
	if slot := &c[cachePlace(key)]; slot.key == key {
		return slot
	}
	return nil
}

func (t *tagTable) cache(sep separator) *tagCache {
	c := &t.caches[0]
	switch sep {
	case '|':
		c = &t.caches[1]
	case '^':
		c = &t.caches[2]
	}
	if *c == nil {
		*c = new(tagCache)
	}
	return *c
}

func (c *tagCache) add(sep separator, number int, tag tagIndex) {
	var spelling [24]byte
	if n := len(append(strconv.AppendInt(append(spelling[:0], sep.bytes()...), int64(number), 10), '=')); n <= 8 {
		key := binary.LittleEndian.Uint64(spelling[:])
		c[cachePlace(key)] = cacheSlot{key, tag, uint32(n)}
	}
}

func (t *tagTable) index(number int) tagIndex {
	if index := t.known(number); index != noTag {
		return index
	}
	return t.add(number)
}

// known returns noTag for a tag that has not been met.
func (t *tagTable) known(number int) tagIndex {
	if number < len(t.low) {
		return t.low[number] - 1
	}
	return t.high[number] - 1
}

func (t *tagTable) add(number int) tagIndex {
	info := tagInfo{Field: t.job.dictionary.Field(number), number: number, secret: slices.Contains(t.job.secrets, number)}
	info.read = reader(info.Type.Kind())
	info.named = t.job.Enums == "names" && info.Coded && info.Type.Kind() != udx.Boolean && !info.secret
	info.suspect = info.secret || info.Length != 0 || number == tagText
	info.special = info.suspect ||
		slices.Contains([]int{tagBeginString, tagBodyLength, tagCheckSum, tagMsgType, tagMessageEncoding, tagApplVerID}, number)
	index := tagIndex(len(t.list))
	t.list = append(t.list, info)
	if number < len(t.low) {
		t.low[number] = index + 1
	} else {
		t.high[number] = index + 1
	}
	return index
}
