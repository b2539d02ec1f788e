package json

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func anyObject(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "ab", "b", "é<", `q"`}), anyValue(depth), 0, 4)
}

func anyValue(depth int) *rapid.Generator[any] {
	choices := []*rapid.Generator[any]{
		rapid.String().AsAny(),
		rapid.SampledFrom([]any{nil, true, false, `\`, `},{"a"`, stdjson.Number("-1.50"), stdjson.Number("12e3")}),
	}
	if depth > 0 {
		choices = append(choices, anyObject(depth-1).AsAny(), rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(choices...)
}

// leaves lists a value's scalars as name=text, in the order of encoding/json.
func leaves(name string, v any, inArray bool) (all []string) {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			all = append(all, leaves(strings.TrimPrefix(name+"_"+key, "_"), v[key], false)...)
		}
	case []any:
		if inArray {
			name += "_value"
		}
		for _, item := range v {
			all = append(all, leaves(name, item, true)...)
		}
	default:
		all = append(all, fmt.Sprint(name, "=", v))
	}
	return all
}

func rowsOf(out *udxtest.Recorder) [][]string {
	rows := make([][]string, len(out.Records))
	for i, r := range out.Records {
		for _, v := range r.Values {
			if v.Flags&udx.Null == 0 {
				rows[i] = append(rows[i], v.Name+"="+v.Text)
			}
		}
	}
	return rows
}

func TestEveryLayoutGivesEveryValue(t *testing.T) {
	objects := rapid.SliceOfN(anyObject(3), 1, 8)
	for seed := range 200 {
		records := objects.Example(seed)
		var want [][]string
		for _, r := range records {
			want = append(want, leaves("", r, false))
		}
		for _, indent := range []string{"", "\t"} {
			encode := func(values ...any) []byte {
				var text bytes.Buffer
				encoder := stdjson.NewEncoder(&text)
				encoder.SetIndent("", indent)
				for _, v := range values {
					_ = encoder.Encode(v)
				}
				return text.Bytes()
			}
			var lines []byte
			for _, r := range records {
				lines = append(lines, encode(r)...)
			}
			for path, input := range map[string][]byte{"": lines, "$": encode(records), "r": encode(map[string]any{"a": records, "r": records})} {
				out, err := udxtest.Parse(t.Context(), &Parser{RecordPath: path, chunkSize: 1 + seed}, input)
				if got := rowsOf(out); err != nil || len(out.Rejects) > 0 || !reflect.DeepEqual(got, want) {
					t.Fatalf("%s\n got %q\nwant %q\n%v %v", input, got, want, out.Rejects, err)
				}
			}
		}
	}
}

func TestACutLineCostsOnlyItself(t *testing.T) {
	objects := anyObject(3)
	for seed := range 40 {
		line, _ := stdjson.Marshal(objects.Example(seed))
		for n := 1; n < len(line); n++ {
			input := fmt.Sprintf("{\"a\":1}\n%s\n{\"a\":3}\n", line[:n])
			out, err := udxtest.Parse(t.Context(), New(), []byte(input))
			if got := fmt.Sprint(rowsOf(out)); got != "[[a=1] [a=3]]" || len(out.Rejects) != 1 || out.Rejects[0].Line != 2 || err != nil {
				t.Fatalf("%s gave %s", input, show(out, err))
			}
		}
	}
}

func valuesOf(out *udxtest.Recorder) (all []string) {
	for _, r := range out.Records {
		for _, v := range r.Values {
			if v.Flags&udx.Null == 0 {
				all = append(all, v.Text)
			}
		}
	}
	return all
}

// scalarsIn lists the values in valid JSON, without the names and the nulls.
func scalarsIn(input []byte) (all []string) {
	for decoder := jsontext.NewDecoder(bytes.NewReader(input), lenient...); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return all
		}
		inside, n := decoder.StackIndex(decoder.StackDepth())
		if strings.ContainsRune(`"0tf`, rune(token.Kind())) && (inside != '{' || n%2 == 0) {
			all = append(all, token.String())
		}
	}
}

// FuzzParse holds the parser to one result however its input is cut, and to
// the libraries' view of what is valid and what it holds.
func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.input), c.path, uint8(7))
	}
	f.Fuzz(func(t *testing.T, input []byte, path string, size uint8) {
		whole, err := udxtest.Parse(t.Context(), &Parser{RecordPath: path}, input)
		cut, cutErr := udxtest.Parse(t.Context(), &Parser{RecordPath: path, chunkSize: int(size)}, input)
		if show(whole, err) != show(cut, cutErr) || err == nil && !reflect.DeepEqual([]any{whole.Rejects, whole.Fields, whole.Counts}, []any{cut.Rejects, cut.Fields, cut.Counts}) {
			t.Fatalf("whole: %s %v\n  cut: %s %v", show(whole, err), whole.Rejects, show(cut, cutErr), cut.Rejects)
		}
		if err != nil || len(whole.Rejects) > 0 || bytes.ContainsAny(input, "\x00\ufeff\ufffd") {
			return
		}
		for decoder := stdjson.NewDecoder(bytes.NewReader(input)); decoder.More(); {
			if err := decoder.Decode(new(stdjson.RawMessage)); err != nil {
				t.Fatalf("it was accepted, but: %v", err)
			}
		}
		if got, want := valuesOf(whole), scalarsIn(input); path == "" && !slices.Equal(got, want) {
			t.Fatalf("got the values %q, want %q", got, want)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	const record = `{"id":1234567,"at":"2030-01-02T03:04:05Z","user":{"name":"Zoë \"Z\" Example","vip":false},"total":129.95,` +
		`"lines":[{"sku":"AB-1001","n":2},{"sku":"CD-2002","n":1}],"note":"Leave it with the neighbour at number twelve"}`
	for name, input := range map[string]string{
		"message": record,
		"lines":   strings.Repeat(record+"\n", 200_000),
		"array":   "[" + strings.Repeat(record+",", 200_000) + "{}]",
	} {
		b.Run(name, func(b *testing.B) { udxtest.Benchmark(b, New(), []byte(input)) })
	}
}
