package sql

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// markVersion is the format of a mark in the ledger: its JSON, a line break and
// its hashes in base64, cut into entries that any destination can hold.
const (
	markVersion    = 1
	markEntryBytes = 30000
)

// mark is what an incremental load leaves for the next.
type mark struct {
	Version int   `json:"version"`
	Floor   int64 `json:"floor"`
	// Columns are those that each of the Rows was hashed by, and Types their spellings.
	Columns []string `json:"columns"`
	Types   []string `json:"types"`
	Rows    int      `json:"rows"`
	// Highest is the source's highest number, and Witnesses are hashes of all the
	// values of some rows in the window. They show a restart. Times have neither.
	Highest   *int64   `json:"highest,omitempty"`
	Witnesses []uint64 `json:"witnesses,omitempty"`

	hashes []uint64
}

// emptyMark is the mark of a job that has loaded nothing.
func emptyMark() mark { return mark{Floor: math.MinInt64} }

func entryKey(n int) string { return fmt.Sprint("mark ", n) }

func (m *mark) entries() map[string]string {
	m.Version, m.Rows = markVersion, len(m.hashes)
	slices.Sort(m.hashes)
	head, _ := json.Marshal(m)                                  // it has only numbers and strings
	hashes, _ := binary.Append(nil, binary.BigEndian, m.hashes) // they have a fixed size
	text, entries := string(base64.StdEncoding.AppendEncode(append(head, '\n'), hashes)), map[string]string{}
	for text != "" {
		end := min(len(text), markEntryBytes)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		entries[entryKey(len(entries))], text = text[:end], text[end:]
	}
	return entries
}

func loadMark(entries map[string]string) (mark, error) {
	m := emptyMark()
	if len(entries) == 0 {
		return m, nil
	}
	var text strings.Builder
	for n := range len(entries) {
		text.WriteString(entries[entryKey(n)])
	}
	head, body, _ := strings.Cut(text.String(), "\n")
	err := json.Unmarshal([]byte(head), &m)
	if err == nil && m.Version != markVersion {
		return m, fmt.Errorf("the ledger's mark for it has format %d, and this rowchute reads format %d; upgrade rowchute", m.Version, markVersion)
	}
	hashes, bodyErr := base64.StdEncoding.DecodeString(body)
	if err != nil || bodyErr != nil || len(hashes) != 8*m.Rows || len(m.Types) != len(m.Columns) {
		return m, errors.New("the ledger's mark for it is damaged; delete the mark's rows and load once with --mode merge")
	}
	m.hashes = make([]uint64, m.Rows)
	_, err = binary.Decode(hashes, binary.BigEndian, m.hashes)
	return m, err
}
