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
	tagText            = 58
	tagMessageEncoding = 347
	tagApplVerID       = 1128
)

// tagIndex is a tag's place among those that a scanner has met. Tables by index
// stay small whatever numbers a venue has chosen.
type tagIndex uint32

const noTag = ^tagIndex(0)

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
	job      *job
	list     []tagInfo
	byNumber map[int]tagIndex
	// cache finds a tag by the first bytes of its field, through the "=", with no
	// need to read the digits. A tag has a slot of its own or is not cached.
	cache [1 << cacheBits]cacheSlot
}

type cacheSlot struct {
	key     uint64
	tag     tagIndex
	length  uint8
	special bool
}

const cacheBits = 12

// cacheKey keeps the bytes of a field's first word up to its first "=".
func cacheKey(word uint64) uint64 {
	const ones = 0x0101010101010101
	x := word ^ '='*ones
	found := (x - ones) &^ x & (0x80 * ones)
	return word & (found ^ (found - 1))
}

// cachePlace has a multiplier with which no two tags below 1000 share a slot.
func cachePlace(key uint64) uint64 { return key * 0xef6e00108814b5b7 >> (64 - cacheBits) }

func (t *tagTable) init(j *job) {
	t.job, t.byNumber = j, map[int]tagIndex{}
	t.cache[0].key = 1 // or a run of NULs, whose key is zero, would be found there
}

// index returns a tag's index, and gives it its slot in the cache.
func (t *tagTable) index(number int) tagIndex {
	index, ok := t.byNumber[number]
	if !ok {
		info := tagInfo{Field: t.job.dictionary.Field(number), number: number, secret: slices.Contains(t.job.secrets, number)}
		info.read = reader(info.Type.Kind())
		info.named = t.job.Enums == "names" && info.Coded && info.Type.Kind() != udx.Boolean && !info.secret
		info.suspect = info.secret || info.Length != 0 || number == tagText
		info.special = info.suspect ||
			slices.Contains([]int{tagBeginString, tagBodyLength, tagCheckSum, tagMsgType, tagMessageEncoding, tagApplVerID}, number)
		index = tagIndex(len(t.list))
		t.list, t.byNumber[number] = append(t.list, info), index
	}
	var spelling [16]byte
	if n := len(append(strconv.AppendInt(spelling[:0], int64(number), 10), '=')); n <= 8 {
		key := binary.LittleEndian.Uint64(spelling[:])
		t.cache[cachePlace(key)] = cacheSlot{key, index, uint8(n), t.list[index].special}
	}
	return index
}
