package fileset

import (
	"bytes"
	"testing"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// FuzzManifest wants an edited manifest to be refused, or else to have columns
// that survive being stored again and that a writer can take values for.
func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"version":1,"columns":[{"name":"a","kind":"decimal","precision":9,"scale":2},{"name":"k","kind":"text"}],"partition_by":["k"]}`), "1.5")
	f.Add([]byte(`{"version":1,"columns":[{"name":"a","kind":"list","members":[{"kind":"integer","bits":8}]}]}`), "[1]")
	f.Add([]byte(`{"version":1,"columns":[{"name":"a","kind":"map","members":[{"kind":"text"}]}]}`), `{"a":1}`)
	f.Add([]byte(`{"version":1,"columns":[{"name":"a","kind":"list"}]}`), "[1]")
	f.Fuzz(func(t *testing.T, text []byte, value string) {
		columns, keys, err := decodeManifest(text)
		if err != nil || len(columns) == 0 {
			return
		}
		stored, err := encodeManifest(columns, keys)
		must(t, err)
		columns, keys, err = decodeManifest(stored)
		must(t, err)
		if again, _ := encodeManifest(columns, keys); !bytes.Equal(again, stored) {
			t.Fatalf("%s became %s", stored, again)
		}
		w := columnar.NewWriter(columns, discardBlocks{}, 1<<20, nil)
		rows := udxtest.Rows{Values: [][]any{{value}}}
		must(t, rows.Each(t.Context(), func(b *udx.Batch) error { return w.Write(b, func(int, error) error { return nil }) }))
		must(t, w.Close())
	})
}

type discardBlocks struct{}

func (discardBlocks) Encode(*columnar.Block) error { return nil }
func (discardBlocks) Close() error                 { return nil }
