package sql

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/udx"
)

// sieve is one connection's view of a window. Its indexes are into a result's rows.
type sieve struct {
	window     *window
	points     pointReader
	column     int
	past, next []int
	same       bool // whether past and next are
	// chosen are the columns that a witness is hashed by.
	chosen  []int
	spells  []udx.Reader
	scratch []byte
}

func (w *window) newSieve(result []int) *sieve {
	places := func(columns []int) (places []int) {
		for _, i := range columns {
			places = append(places, slices.Index(result, i))
		}
		return places
	}
	s := &sieve{
		window: w, points: pointReader{column: &w.relation.columns[w.column]}, column: slices.Index(result, w.column),
		past: places(w.pastColumns), next: places(w.nextColumns), same: slices.Equal(w.pastColumns, w.nextColumns),
		chosen: places(w.relation.chosen),
	}
	for _, i := range result {
		s.spells = append(s.spells, w.relation.columns[i].Spell)
	}
	return s
}

// admit reports whether a row is yet to be loaded, and remembers it if it will be
// seen again.
func (s *sieve) admit(row [][]byte) (bool, error) {
	w := s.window
	p, ok := s.points.read(row[s.column])
	if !ok {
		p.whole = math.MaxInt64
	}
	switch {
	case p.whole < w.past.Floor:
		return false, nil
	case p.whole < w.next.Floor && len(w.past.hashes) == 0:
		return true, nil
	}
	next := s.hash(row, s.next)
	past := next
	if !s.same {
		past = s.hash(row, s.past)
	}
	isWitness := p.kind == udx.Decimal && p.whole >= w.next.Floor
	witness := next
	if isWitness && w.byKey {
		witness = s.hash(row, s.chosen)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if isWitness {
		w.next.Witnesses = append(w.next.Witnesses, witness)
		if len(w.next.Witnesses) > 4*maxWitnesses {
			w.next.Witnesses = sample(w.next.Witnesses)
		}
	}
	if p.whole >= w.next.Floor {
		w.next.hashes = append(w.next.hashes, next)
	}
	if len(w.next.hashes) > maxWindowRows {
		return false, fmt.Errorf("%s: more than %d rows have no value of %q, or one within the look-back of the highest; "+
			"choose another column or a shorter --look-back", w.relation, maxWindowRows, s.points.column.Path)
	}
	// Equal hashes are matched from the first, so the search can pass over those in use.
	i := sort.Search(len(w.matched), func(i int) bool { return w.past.hashes[i] > past || w.past.hashes[i] == past && !w.matched[i] })
	if i == len(w.matched) || w.past.hashes[i] != past {
		return true, nil
	}
	w.matched[i] = true
	return false, nil
}

// hash is part of the ledger's format. It takes values as they are spelled, since
// their raw form changes when a column is widened.
func (s *sieve) hash(row [][]byte, columns []int) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, i := range columns {
		var length [4]byte
		v := row[i]
		if v != nil {
			if spell := s.spells[i]; spell != nil {
				if spelled, ok := spell(s.scratch[:0], v); ok {
					v, s.scratch = spelled, spelled
				}
			}
			binary.LittleEndian.PutUint32(length[:], uint32(len(v)+1))
		}
		_, _ = digest.Write(length[:]) // it never fails
		_, _ = digest.Write(v)
	}
	return digest.Sum64()
}
