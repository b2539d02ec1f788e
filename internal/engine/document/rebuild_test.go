package document_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// node is an element, or a member of an object. Its name is its parent's and one more
// letter, so that a table's or a column's name gives the whole path.
type node struct {
	name      string
	attribute string
	// A node has either a value or children.
	value    string
	children []*node
	// gap is the whitespace before it, which moves it to another chunk.
	gap int
}

func drawNode(t *rapid.T, name string, values *int) *node {
	next := func() string {
		*values++
		return fmt.Sprint("v", *values)
	}
	n := &node{name: name}
	if rapid.IntRange(0, 3).Draw(t, "attribute") == 0 {
		n.attribute = next()
	}
	if rapid.IntRange(0, 11).Draw(t, "gap") == 5 {
		n.gap = rapid.SampledFrom([]int{140_000, 270_000, 600_000, 1_100_000}).Draw(t, "size")
	}
	for range rapid.IntRange(0, max(0, 5-len(name))).Draw(t, "children") {
		letter := rapid.SampledFrom([]string{"a", "a", "b", "c"}).Draw(t, "name")
		n.children = append(n.children, drawNode(t, name+letter, values))
	}
	if n.children == nil {
		n.value = next()
	}
	return n
}

func (n *node) xml(out *strings.Builder) {
	out.WriteString(strings.Repeat(" ", n.gap) + "<" + n.name)
	if n.attribute != "" {
		out.WriteString(` k="` + n.attribute + `"`)
	}
	out.WriteString(">" + n.value)
	for _, child := range n.children {
		child.xml(out)
	}
	out.WriteString("</" + n.name + ">")
}

// json writes the node as an object whose columns are named as those of the element are.
func (n *node) json(out *strings.Builder) {
	out.WriteString(strings.Repeat(" ", n.gap) + `{"absent":null`)
	if n.attribute != "" {
		out.WriteString(`,"attr_k":"` + n.attribute + `"`)
	}
	if n.value != "" {
		out.WriteString(`,"text":"` + n.value + `"`)
	}
	for _, letter := range "abc" {
		name := n.name + string(letter)
		alike := slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return child.name != name })
		switch len(alike) {
		case 0:
		case 1:
			out.WriteString(`,"` + name + `":`)
			alike[0].json(out)
		default:
			before := `,"` + name + `":[`
			for _, child := range alike {
				out.WriteString(before)
				child.json(out)
				before = ","
			}
			out.WriteString("]")
		}
	}
	out.WriteString("}")
}

// places adds each value under a path with positions, such as /ra[2]/rab[1]/text. That
// is all of a document but the order of unlike siblings.
func (n *node) places(path string, into map[string]string) {
	if n.attribute != "" {
		into[path+"/attr_k"] = n.attribute
	}
	if n.value != "" {
		into[path+"/text"] = n.value
	}
	counts := map[string]int{}
	for _, child := range n.children {
		counts[child.name]++
		child.places(fmt.Sprintf("%s/%s[%d]", path, child.name, counts[child.name]), into)
	}
}

// stored is a row, and the element that it stands for.
type stored struct {
	element string
	columns map[string]string
}

// lastElement returns the last element that a table's or a column's name has in it.
func lastElement(name, otherwise string) string {
	for _, word := range slices.Backward(strings.Split(name, "_")) {
		if word[0] == 'r' {
			return word
		}
	}
	return otherwise
}

// descend adds the steps from one element down to another, the last at a position.
func descend(path, from, to, position string) string {
	for n := len(from) + 1; n < len(to); n++ {
		path += "/" + to[:n] + "[1]"
	}
	if from == to {
		return path
	}
	return path + "/" + to + "[" + position + "]"
}

// rebuild returns the places of the document whose tables these are.
func (d *database) rebuild(record string) map[string]string {
	rows, order := map[string]stored{}, 0
	for _, table := range d.tableNames() {
		element := lastElement(table, record)
		if table == "t_document" {
			element = "r"
		}
		all, _ := d.query("SELECT * FROM " + table)
		slices.SortStableFunc(all, func(a, b map[string]string) int { return cmp.Compare(a["row_id"], b["row_id"]) })
		for _, row := range all {
			order++
			if table == "t" && row["row_position"] == "" {
				row["row_position"] = fmt.Sprint(order)
			}
			// A table that has no relatives has no keys.
			row["row_id"] = cmp.Or(row["row_id"], fmt.Sprint(order))
			if _, taken := rows[row["row_id"]]; taken {
				d.Fatalf("two rows have the key %s", row["row_id"])
			}
			rows[row["row_id"]] = stored{element, row}
		}
	}
	var pathOf func(row stored) string
	pathOf = func(row stored) string {
		key, linked := row.columns["parent_row_id"]
		if !linked {
			return descend("", "r", row.element, row.columns["row_position"])
		}
		parent, found := rows[key]
		if !found {
			d.Fatalf("the parent of %v is missing", row)
		}
		return descend(pathOf(parent), parent.element, row.element, row.columns["row_position"])
	}
	places := map[string]string{}
	for _, row := range rows {
		for column, value := range row.columns {
			for _, ending := range []string{"text", "attr_k"} {
				if strings.HasSuffix(column, ending) {
					places[descend(pathOf(row), row.element, lastElement(column, row.element), "1")+"/"+ending] += value
				}
			}
		}
	}
	return places
}

func TestDocumentsAreRebuiltFromTheirTables(t *testing.T) {
	for format, write := range map[string]func(*node, *strings.Builder){"xml": (*node).xml, "json": (*node).json} {
		t.Run(format, func(t *testing.T) {
			parent := t.TempDir()
			rapid.Check(t, func(t *rapid.T) {
				root, want := drawNode(t, "r", new(int)), map[string]string{}
				root.gap = 0
				root.places("", want)
				var input strings.Builder
				write(root, &input)

				dir, err := os.MkdirTemp(parent, "")
				d := &database{tester: t, dir: dir}
				d.must(err)
				defer os.RemoveAll(dir)
				record := cmp.Or(d.load(input.String()).Notes["record"], "r")
				got := d.rebuild(record[strings.LastIndex(record, ".")+1:])
				if !maps.Equal(got, want) {
					shown := strings.Join(strings.Fields(input.String()), " ")
					t.Fatalf("%s has the record %q, and came back as\n%v\nnot\n%v", shown, record, got, want)
				}
			})
		})
	}
}
