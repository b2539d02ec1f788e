package parquetfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestRunsAndGroupsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 20).Draw(t, "width")
		var encoded []byte
		var want []int32
		for range rapid.IntRange(1, 4).Draw(t, "appends") {
			var values []uint32
			for _, value := range rapid.SliceOf(rapid.Uint32Range(0, 1<<width-1)).Draw(t, "values") {
				for range rapid.SampledFrom([]int{1, 1, 1, 1, 7, 8, 9, 200}).Draw(t, "run") {
					values, want = append(values, value), append(want, int32(value))
				}
			}
			encoded = appendHybrid(encoded, values, width)
		}
		got, err := (&rle.Encoding{BitWidth: width}).DecodeInt32(nil, encoded)
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, and: %v", got, err)
		}
	})
}

func TestAShortenedRangeStillHoldsItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		awkward := rapid.RuneFrom([]rune("a\x7f\u07ff\ud7ff\ufffd\uffff\U0010ffff"))
		text, isUTF8 := []byte(rapid.StringOfN(awkward, 20, 120, -1).Draw(t, "text")), rapid.Bool().Draw(t, "isUTF8")
		b := bounds{physical: format.ByteArray}
		b.include(text)
		low, high, ok := b.shortened(isUTF8)
		if ok && (bytes.Compare(low, text) > 0 || bytes.Compare(high, text) < 0 || len(high) > maxIndexBytes+1 ||
			isUTF8 && (!utf8.Valid(low) || !utf8.Valid(high))) {
			t.Fatalf("the range is %q to %q", low, high)
		}
		if !ok && bytes.HasPrefix(text, []byte("a")) {
			t.Fatal("there is no range")
		}
	})
}

// randomColumn draws values whose variety and share of NULLs change as the rows go on,
// so that dictionaries are kept, refused and given up.
func randomColumn(random *rand.Rand, kind udx.Kind, rows int) (values []string) {
	for len(values) < rows {
		variety, nulls := int64(1)<<random.IntN(31), []float64{0, 0, 0.5, 0.98, 1}[random.IntN(5)]
		for range 1 + random.IntN(rows) {
			n := random.Int64N(variety) - variety/2
			switch {
			case random.Float64() < nulls:
				values = append(values, "<null>")
			case kind == udx.Boolean:
				values = append(values, fmt.Sprint(n%3 == 0))
			case kind == udx.Text:
				values = append(values, strings.Repeat("é", int(n&3*(n&15)))+fmt.Sprint(n)[n&1:])
			default:
				values = append(values, fmt.Sprint(n))
			}
		}
	}
	return values[:rows]
}

func writeFile(t *testing.T, columns []udx.Column, values [][]string, options Options) *parquet.File {
	t.Helper()
	var file bytes.Buffer
	var batch udx.Batch
	for row := range values[0] {
		for i := range columns {
			if values[i][row] != "<null>" {
				batch.Add(udx.FieldID(i+1), []byte(values[i][row]))
			}
		}
		batch.EndRow(0)
	}
	w := columnar.NewWriter(columns, NewEncoder(&file, columns, options), options.GroupBytes/7, nil)
	if err := errors.Join(w.Write(&batch, func(_ int, reason error) error { return reason }), w.Close()); err != nil {
		t.Fatal(err)
	}
	return must(parquet.OpenFile(bytes.NewReader(file.Bytes()), int64(file.Len())))
}

// readChunk also checks each page against the chunk's indexes and range.
func readChunk(t *testing.T, chunk parquet.ColumnChunk) (texts []string) {
	t.Helper()
	pages, ranges, offsets := chunk.Pages(), must(chunk.ColumnIndex()), must(chunk.OffsetIndex())
	defer pages.Close()
	least, greatest, bounded := chunk.(*parquet.FileColumnChunk).Bounds()
	within := func(v, low, high parquet.Value) bool {
		return !v.IsNull() && chunk.Type().Compare(low, v) <= 0 && chunk.Type().Compare(v, high) <= 0
	}
	for i := range offsets.NumPages() {
		page := must(pages.ReadPage())
		if offsets.FirstRowIndex(i) != int64(len(texts)) || ranges.NullCount(i) != page.NumNulls() ||
			ranges.NullPage(i) != (page.NumNulls() == page.NumValues()) {
			t.Fatalf("page %d is indexed wrongly", i)
		}
		values := make([]parquet.Value, page.NumValues())
		if _, err := page.Values().ReadValues(values); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for _, v := range values {
			inRange := bounded && within(v, least, greatest) && within(v, ranges.MinValue(i), ranges.MaxValue(i))
			if !v.IsNull() && !inRange {
				t.Fatalf("%v is outside the range of its chunk or of page %d", v, i)
			}
			texts = append(texts, v.String())
		}
	}
	return texts
}

func TestAnotherLibraryReadsTheValuesAndRanges(t *testing.T) {
	columns := []udx.Column{
		{Name: "long", Type: udx.Type{Kind: udx.Integer}}, {Name: "int", Type: udx.Type{Kind: udx.Integer, Bits: 32}},
		{Name: "text", Type: udx.Type{Kind: udx.Text}}, {Name: "flag", Type: udx.Type{Kind: udx.Boolean}},
	}
	for seed := range 24 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		rows, values := 1+random.IntN(2<<(seed*2/3)), make([][]string, len(columns))
		for i, c := range columns {
			values[i] = randomColumn(random, c.Type.Kind, rows)
		}
		codec := []string{"none", "snappy", "zlib", "zstd"}[seed%4]
		file := writeFile(t, columns, values, Options{Codec: Codecs[codec], GroupBytes: 50_000 << (seed % 5)})
		for i, c := range columns {
			var got []string
			for _, group := range file.RowGroups() {
				got = append(got, readChunk(t, group.ColumnChunks()[i])...)
			}
			if !slices.Equal(got, values[i]) {
				t.Errorf("seed %d: column %s differs", seed, c.Name)
			}
		}
	}
}

func TestADictionaryIsUsedWhereItPays(t *testing.T) {
	text := udx.Type{Kind: udx.Text}
	columns := []udx.Column{{Name: "few", Type: text}, {Name: "unique", Type: text}}
	values := make([][]string, 2)
	for row := range 10_000 {
		values[0], values[1] = append(values[0], fmt.Sprint(row%500)), append(values[1], fmt.Sprint(row))
	}
	file := writeFile(t, columns, values, Options{Codec: Codecs["none"], GroupBytes: 32 << 20})
	for i, chunk := range file.Metadata().RowGroups[0].Columns {
		if used := chunk.MetaData.DictionaryPageOffset > 0; used != (i == 0) {
			t.Errorf("column %s has a dictionary: %v", columns[i].Name, used)
		}
	}
}
