package fix

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/quickfixgo/quickfix"
	"github.com/quickfixgo/quickfix/datadictionary"

	"github.com/rowchute/rowchute/internal/testenv"
)

// TestAgainstQuickFIX makes random messages of every type from QuickFIX/Go's
// dictionaries, and holds each row against what that library reads.
func TestAgainstQuickFIX(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/quickfixgo/quickfix").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"FIX.4.0", "FIX.4.1", "FIX.4.2", "FIX.4.3", "FIX.4.4", "FIX.5.0SP2"} {
		t.Run(version, func(t *testing.T) {
			spec, messages := filepath.Join(strings.TrimSpace(string(module)), "spec", strings.ReplaceAll(version, ".", "")+".xml"), 5
			if version == "FIX.5.0SP2" {
				// With the extension packs, one message has hundreds of fields.
				spec, messages = testenv.Need(t, testenv.Tool("quickfix", "FIX50SP2.xml")), 1
			}
			d, err := datadictionary.Parse(spec)
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(1, 2))
			var log strings.Builder
			var want []string
			for _, msgType := range slices.Sorted(maps.Keys(d.Messages)) {
				fields := bodyFields(d.Messages[msgType])
				for range messages {
					text := frame(strings.Replace(version, "FIX.5.0SP2", "FIXT.1.1", 1), "35="+msgType+"|"+generate(random, fields, false))
					message := quickfix.NewMessage()
					if err := quickfix.ParseMessage(message, bytes.NewBufferString(text)); err != nil {
						t.Fatal(err)
					}
					log.WriteString(text + "\n")
					want = append(want, strings.TrimSpace("35="+msgType+" "+readBack(t, &message.Body.FieldMap, fields)))
				}
			}
			out := mustParse(t, with(func(p *Parser) { p.ShowPasswords = true }), log.String(), 5000)
			equal(t, "rows", len(out.Records), len(want))
			equal(t, "counts", out.Counts, nil)
			for i, row := range show(out) {
				equal(t, "row", row, want[i])
			}
		})
	}
}

// bodyFields leaves out the tags that a message has in two places, which no
// reader can tell apart, and those that QuickFIX/Go files under the header.
func bodyFields(m *datadictionary.MessageDef) []*datadictionary.FieldDef {
	var fields []*datadictionary.FieldDef
	used := map[int]bool{}
	for _, tag := range slices.Sorted(maps.Keys(m.Fields)) {
		tags := allTags(m.Fields[tag])
		if !quickfix.Tag(tag).IsHeader() && !slices.ContainsFunc(tags, func(tag int) bool { return used[tag] }) {
			fields = append(fields, m.Fields[tag])
			for _, tag := range tags {
				used[tag] = true
			}
		}
	}
	return fields
}

func allTags(f *datadictionary.FieldDef) []int {
	tags := []int{f.Tag()}
	for _, member := range f.Fields {
		tags = append(tags, allTags(member)...)
	}
	return tags
}

func generate(random *rand.Rand, fields []*datadictionary.FieldDef, entry bool) string {
	var text string
	for i, f := range fields {
		switch {
		case (i > 0 || !entry) && random.IntN(3) > 0 && (!f.IsGroup() || random.IntN(2) > 0):
		case f.IsGroup():
			n := 1 + random.IntN(3)
			text += fmt.Sprintf("%d=%d|", f.Tag(), n)
			for range n {
				text += generate(random, f.Fields, true)
			}
		case f.Name() == "LinesOfText" || strings.HasPrefix(f.Name(), "No"): // FIX 4.0 has counts with no group
			text += fmt.Sprintf("%d=0|", f.Tag())
		case f.Type == "DATA" || f.Type == "XMLDATA" || f.Type == "LENGTH" || strings.HasSuffix(f.Name(), "Len"):
			text += fmt.Sprintf("%d=1|", f.Tag())
		default:
			text += fmt.Sprintf("%d=%d|", f.Tag(), random.IntN(1000))
		}
	}
	return text
}

func template(fields []*datadictionary.FieldDef) quickfix.GroupTemplate {
	var items quickfix.GroupTemplate
	for _, f := range fields {
		if tag := quickfix.Tag(f.Tag()); f.IsGroup() {
			items = append(items, quickfix.NewRepeatingGroup(tag, template(f.Fields)))
		} else {
			items = append(items, quickfix.GroupElement(tag))
		}
	}
	return items
}

// readBack spells what QuickFIX/Go has read as show does.
func readBack(t *testing.T, m *quickfix.FieldMap, fields []*datadictionary.FieldDef) string {
	var words []string
	for _, f := range fields {
		tag := quickfix.Tag(f.Tag())
		value, absent := m.GetString(tag)
		if absent != nil {
			continue
		}
		words = append(words, strconv.Itoa(f.Tag())+"="+value)
		if !f.IsGroup() {
			continue
		}
		group := quickfix.NewRepeatingGroup(tag, template(f.Fields))
		if err := m.GetGroup(group); err != nil {
			t.Fatal(err)
		}
		for i := range group.Len() {
			words = append(words, "["+readBack(t, &group.Get(i).FieldMap, f.Fields)+"]")
		}
	}
	return strings.Join(words, " ")
}
