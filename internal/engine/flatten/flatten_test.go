package flatten

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// element is an occurrence of a field, as a plain tree.
type element struct {
	name     string
	value    *string
	children []element
}

func drawChildren(t *rapid.T, depth int) []element {
	if depth == 3 {
		return nil
	}
	children := make([]element, rapid.IntRange(0, 4-depth).Draw(t, "children"))
	for i := range children {
		children[i] = element{
			name:     rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name"),
			value:    rapid.Ptr(rapid.StringMatching(`[x-z]{0,5}|[x-z",]{0,20}|x; y|[x-z]{30,34}`), true).Draw(t, "value"),
			children: drawChildren(t, depth+1),
		}
	}
	return children
}

func drawRecords(t *rapid.T) []element {
	records := make([]element, rapid.IntRange(1, 4).Draw(t, "records"))
	for i := range records {
		records[i].children = drawChildren(t, 0)
	}
	return records
}

// batchOf gives each field the path that pathOf makes of its names.
func batchOf(s *schema.Schema, records []element, pathOf func(string) string) *udx.Batch {
	b := new(udx.Batch)
	var add func(e element, parent udx.FieldID, path string)
	add = func(e element, parent udx.FieldID, path string) {
		for _, c := range e.children {
			id, _ := s.Declare(udx.Field{Parent: parent, Path: pathOf(path + c.name)}, schema.Content)
			if c.value == nil {
				b.AddNull(id)
			} else {
				b.Add(id, []byte(*c.value))
			}
			add(c, id, path+c.name)
		}
	}
	for _, r := range records {
		add(r, 0, "")
		b.EndRow(0)
	}
	s.Note(b.Cells)
	return b
}

func whole(path string) string { return path }

func same(id udx.FieldID) udx.FieldID { return id }

func rowsOf(s *schema.Schema, b *udx.Batch) []map[string]string {
	rows := make([]map[string]string, len(b.Rows))
	for i := range rows {
		rows[i] = map[string]string{}
		for _, c := range b.Row(i) {
			rows[i][s.View().Fields[c.Field].Path] += string(b.Value(c))
		}
	}
	return rows
}

// slots is the rule itself: each occurrence on the path holds at least one slot.
func slots(e element, path string) (values []string, valued bool) {
	if path == "" {
		if e.value == nil {
			return []string{""}, false
		}
		return []string{*e.value}, true
	}
	for _, c := range e.children {
		if c.name == path[:1] {
			more, has := slots(c, path[1:])
			values, valued = append(values, more...), valued || has
		}
	}
	if values == nil {
		values = []string{""}
	}
	return values, valued
}

func joinAsCSV(values []string, delimiter string) string {
	for i, v := range values {
		if len(values) > 1 && delimiter != "" && (strings.Contains(v, delimiter) || strings.Contains(v, `"`)) {
			values[i] = `"` + strings.ReplaceAll(v, `"`, `""`) + `"`
		}
	}
	return strings.Join(values, delimiter)
}

func TestJoinGivesEveryOccurrenceASlot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, delimiter := schema.New(), rapid.SampledFrom([]string{",", "", "; "}).Draw(t, "delimiter")
		joiner := NewJoiner(s, same, delimiter)
		for range 2 {
			records := drawRecords(t)
			b := batchOf(s, records, whole)
			if _, err := joiner.Flatten(b); err != nil {
				t.Fatal(err)
			}
			for i, got := range rowsOf(s, b) {
				want := map[string]string{}
				for _, f := range s.View().Fields[1:] {
					if values, valued := slots(records[i], f.Path); valued {
						want[f.Path] = joinAsCSV(values, delimiter)
					}
				}
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("record %d is %q, want %q", i, got, want)
				}
			}
		}
	})
}

func text(s string) *string { return &s }

func TestFieldsWithOnePathShareAColumn(t *testing.T) {
	entry := func(v string) element { return element{name: "g", children: []element{{name: "x", value: text(v)}}} }
	records := []element{
		{children: []element{{name: "x", value: text("1")}, entry("2"), entry("3"), {name: "y", value: text("4")}}},
		{children: []element{{name: "x", value: text("5")}}},
	}
	for want, flattener := range map[string]func(*schema.Schema, *udx.Batch) Flattener{
		`[map[x:1,2,3 y:4] map[x:5]]`: func(s *schema.Schema, _ *udx.Batch) Flattener { return NewJoiner(s, same, ",") },
		`[map[x:["1","2","3"] y:4] map[x:["5"]]]`: func(s *schema.Schema, b *udx.Batch) Flattener {
			return NewArrayer(s.View(), listsOf(s, b), same)
		},
	} {
		s := schema.New()
		b := batchOf(s, records, func(path string) string { return path[len(path)-1:] })
		if _, err := flattener(s, b).Flatten(b); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(rowsOf(s, b)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func listsOf(s *schema.Schema, b *udx.Batch) Lists {
	finder := &Finder{Schema: s}
	finder.Find(b)
	return Census{finder}.Lists(s.View().Fields)
}

// repeating returns the paths that occur twice in one parent.
func repeating(records []element) map[string]bool {
	found := map[string]bool{}
	var walk func(e element, path string)
	walk = func(e element, path string) {
		seen := map[string]bool{}
		for _, c := range e.children {
			found[path+c.name], seen[c.name] = found[path+c.name] || seen[c.name], true
			walk(c, path+c.name)
		}
	}
	for _, r := range records {
		walk(r, "")
	}
	return found
}

func nested(e element, path string, depth int, repeats map[string]bool) any {
	if depth == len(path) {
		return e.value
	}
	entries := []any{}
	for _, c := range e.children {
		if c.name == path[depth:depth+1] {
			entries = append(entries, nested(c, path, depth+1, repeats))
		}
	}
	switch {
	case repeats[path[:depth+1]]:
		return entries
	case len(entries) == 0:
		return nested(element{}, path, depth+1, repeats)
	}
	return entries[0]
}

func TestArraysHaveALevelForEachList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, records := schema.New(), drawRecords(t)
		b := batchOf(s, records, whole)
		if _, err := NewArrayer(s.View(), listsOf(s, b), same).Flatten(b); err != nil {
			t.Fatal(err)
		}
		for i, got := range rowsOf(s, b) {
			want := map[string]string{}
			for _, f := range s.View().Fields[1:] {
				if _, valued := slots(records[i], f.Path); !valued {
					continue
				}
				v := nested(records[i], f.Path, 0, repeating(records))
				encoded, _ := json.Marshal(v)
				want[f.Path] = string(encoded)
				if encoded[0] == '"' {
					want[f.Path] = *v.(*string)
				}
			}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("record %d is %q, want %q", i, got, want)
			}
		}
	})
}

// Each value is named by its record and its position in each list above it, once
// from the tree and once by following the rows' keys.
func TestChildTablesJoinBackToTheRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, records := schema.New(), drawRecords(t)
		repeats := repeating(records)
		var want []string
		var walk func(e element, path, place string)
		walk = func(e element, path, place string) {
			positions := map[string]int{}
			for _, c := range e.children {
				at := place
				positions[c.name]++
				if repeats[path+c.name] {
					at += fmt.Sprintf("/%s#%d", path+c.name, positions[c.name])
				}
				if c.value != nil {
					want = append(want, at+" "+path+c.name+"="+*c.value)
				}
				walk(c, path+c.name, at)
			}
		}
		for i := range records {
			records[i].children = append(records[i].children, element{name: "n", value: text(strconv.Itoa(i))})
			walk(records[i], "", strconv.Itoa(i))
		}

		b := batchOf(s, records, whole)
		family, _ := NewFamily(s, listsOf(s, b))
		tables, err := NewSplitter(s.View(), family, same, nil).Flatten(b)
		if err != nil {
			t.Fatal(err)
		}
		const key, parent, position = "this row's key", "the parent's row_id", "the place in the parent, from 1"
		rows, places := rowsOf(s, b), map[string]string{}
		checkEachTableAlone(t, s, records, family, tables, rows)
		var got []string
		for i, row := range rows { // parents come first
			place := row["n"]
			if tables[i].Child {
				place = fmt.Sprintf("%s/%s#%s", places[row[parent]], s.View().Fields[tables[i].Field].Path, row[position])
			}
			if _, taken := places[row[key]]; taken {
				t.Fatalf("two rows have the key %q", row[key])
			}
			places[row[key]] = place
			for path, value := range row {
				if path != key && path != parent && path != position {
					got = append(got, place+" "+path+"="+value)
				}
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// checkEachTableAlone checks that a table has the same rows when it is split off
// alone, and as many as the census says.
func checkEachTableAlone(t *rapid.T, s *schema.Schema, records []element, family *Family, tables []Table, rows []map[string]string) {
	want := map[Table][]map[string]string{}
	for i, table := range tables {
		want[table] = append(want[table], rows[i])
	}
	finder := &Finder{Schema: s}
	finder.Find(batchOf(s, records, whole))
	counts := Census{finder}.Rows(s.View().Fields, family.Lists)
	for table, want := range want {
		b := batchOf(s, records, whole)
		_, err := NewSplitter(s.View(), family, same, &table).Flatten(b)
		if got := rowsOf(s, b); err != nil || !reflect.DeepEqual(got, want) || counts[table] != int64(len(want)) {
			t.Fatalf("table %v alone has %q (%v), and was counted as %d; want %q", table, got, err, counts[table], want)
		}
	}
}
