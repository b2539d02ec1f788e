package fix

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// wire turns "|" into SOH, and "¦" into a real pipe.
var wire = strings.NewReplacer("|", "\x01", "¦", "|").Replace

// frame gives a body, written as for wire, the right tags 8, 9 and 10.
func frame(version, body string) string {
	body = wire(body)
	message := fmt.Sprintf("8=%s\x019=%d\x01%s", version, len(body), body)
	var sum byte
	for i := range len(message) {
		sum += message[i]
	}
	return fmt.Sprintf("%s10=%03d\x01", message, sum)
}

func fix44(body string) string { return frame("FIX.4.4", body) }

// parse checks that chunks of the given sizes, or else of a range of sizes, all
// give one result, and returns it.
func parse(t testing.TB, p *Parser, input string, sizes ...int) (*udxtest.Recorder, error) {
	t.Helper()
	want, wantErr := udxtest.Parse(t.Context(), p, []byte(input))
	if sizes == nil {
		for size := 1; size <= min(len(input), 200); size += 1 + size/40 {
			sizes = append(sizes, size)
		}
	}
	for _, size := range sizes {
		small := *p
		small.chunkSize = size
		got, err := udxtest.Parse(t.Context(), &small, []byte(input))
		if a, b := result(got, err), result(want, wantErr); !reflect.DeepEqual(a, b) {
			t.Fatalf("chunks of %d bytes gave\n%+v\nbut one chunk gave\n%+v\nfor %q", size, a, b, input)
		}
	}
	checkShortCut(t, p, strings.Repeat(input+"\n", 3))
	return want, wantErr
}

// checkShortCut checks that usual messages come out as they do without the short
// cut, which is taken only for tags that have been met before.
func checkShortCut(t testing.TB, p *Parser, input string) {
	t.Helper()
	thorough := *p
	thorough.thorough = true
	got, want := result(udxtest.Parse(t.Context(), p, []byte(input))), result(udxtest.Parse(t.Context(), &thorough, []byte(input)))
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("the short cut gave\n%+v\nin place of\n%+v\nfor %q", got, want, input)
	}
}

func result(r *udxtest.Recorder, err error) []any {
	return []any{r.Records, r.Rejects, r.Counts, fmt.Sprint(err)}
}

func mustParse(t testing.TB, p *Parser, input string, sizes ...int) *udxtest.Recorder {
	t.Helper()
	out, err := parse(t, p, input, sizes...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// show writes each row as "35=W 268=2 [269=0] [269=1]", without tags 8, 9 and 10.
func show(out *udxtest.Recorder) []string {
	var rows []string
	for _, record := range out.Records {
		var row string
		var open []udx.FieldID
		for _, v := range record.Values {
			depth := slices.Index(open, out.Fields[v.Field-1].Parent) + 1
			row += strings.Repeat("]", len(open)-depth)
			switch open = open[:depth]; {
			case v.Flags&udx.Null != 0:
				row, open = row+" [", append(open, v.Field)
			case v.Path != "tag 8" && v.Path != "tag 9" && v.Path != "tag 10":
				row += " " + strings.TrimPrefix(v.Name, "FIX") + "=" + v.Text
			}
		}
		rows = append(rows, strings.TrimPrefix(strings.ReplaceAll(row, "[ ", "["), " ")+strings.Repeat("]", len(open)))
	}
	return rows
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func field(t *testing.T, out *udxtest.Recorder, path string) udx.Field {
	t.Helper()
	i := slices.IndexFunc(out.Fields, func(f udx.Field) bool { return f.Path == path })
	if i < 0 {
		t.Fatalf("there is no field %s", path)
	}
	return out.Fields[i]
}
