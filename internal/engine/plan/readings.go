package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

// A reading is one way to understand a column's values, such as day first, or with a
// decimal comma. Package infer knows which ones fit. This file adds what the table
// remembers, and tells the user where none could be chosen.

// Hint says why a new column is text, though its values look like dates or numbers.
type Hint struct {
	Column string
	infer.Example
	// Why completes a sentence that starts with the value, and ends in what to do.
	Why string
}

// localized adds to a rule what the field's format and --null say of its spelling.
func (p *Planner) localized(rule infer.Rule, f *field) infer.Rule {
	rule.Locale = f.Locale
	switch {
	case rule.Promised() || rule.Type.Kind != udx.Unknown && !infer.TakesNullWords(rule.Type.Kind):
	case len(p.Options.Nulls) > 0:
		rule.Nulls = p.Options.Nulls
	case f.Locale != udx.NoLocale:
		rule.Nulls = value.UsualNullWords
	}
	return rule
}

// evidenceOf gathers what all of a table's fields show of the decimal mark.
func evidenceOf(fields []*field) (evidence infer.Evidence) {
	for _, f := range fields {
		if f.stats != nil {
			evidence.Add(f.stats)
		}
	}
	return evidence
}

// settleReading chooses how a field's values are read on their way into a column.
func (b *builder) settleReading(column string, f *field) {
	f.settleDeclared(b.columns[column].Type)
	if f.stats == nil || f.rule.Promised() {
		return
	}
	var earlier infer.Earlier
	remembered := b.record.Columns[column]
	if c, exists := b.columns[column]; exists && (c.Type.Kind != udx.Text || !remembered.Unused) {
		earlier = infer.Earlier{Kind: c.Type.Kind, Reading: remembered.Reading}
		// Version 1 of the lineage kept no readings, since decimals were then read with a point.
		if c.Type.Kind == udx.Decimal && b.record.Maker == "" && remembered.Path != "" && remembered.Typing == "" {
			earlier.Reading = cmp.Or(earlier.Reading, value.Point.String())
		}
	}
	settled := f.stats.Settle(b.evidence, earlier)
	if read := declaredEarlier(remembered, earlier.Kind); read != nil && !f.rule.Declared && f.Read == nil {
		settled = f.stats.ReadBy(read)
	} else if b.table.Mode == udx.Replace && settled.Seen().Kind == udx.Text {
		// No earlier row stays, so the new ones may be written in another way.
		if afresh := f.stats.Settle(b.evidence, infer.Earlier{Kind: earlier.Kind}); afresh.Seen().Kind != udx.Text {
			settled = afresh
		}
	}
	f.hasReading = f.rule.Read == nil && settled.Read != nil
	f.stats, f.rule.Read = &settled, settled.Read
}

// declaredEarlier returns the reader of a column whose --type was given on an earlier day.
func declaredEarlier(c lineage.Column, kind udx.Kind) udx.Reader {
	if c.Typing != lineage.Declared || c.Reading == "" {
		return nil
	}
	_, read, _ := value.ParseType(kind.String() + ":" + c.Reading) // nil if the column's type has since been changed
	return read
}

// reading is what the lineage is to remember of how the field was read, if anything.
func (f *field) reading() string {
	if f.stats == nil {
		return f.rule.Format
	}
	return cmp.Or(f.rule.Format, f.stats.Reading)
}

// hint explains a new text column, if there is anything to explain.
func (b *builder) hint(c udx.Column, f *field) {
	if c.Type.Kind != udx.Text || f.stats == nil || f.isIdentifier() {
		return
	}
	h, ok := f.stats.Hint()
	if !ok {
		return
	}
	var flags []string
	for _, declaration := range h.Types {
		flags = append(flags, "--type "+shellWord(c.Name+"="+declaration))
	}
	advice := strings.Join(flags, " or ")
	switch {
	case h.Null != nil:
		advice = "--null " + shellWord(strings.Join(h.Null, ","))
	case h.Rejects > 0 && advice != "":
		advice += fmt.Sprintf(" with --max-rejects %d", h.Rejects)
	}
	if advice != "" {
		h.Why += "; use " + advice
	}
	b.table.Hints = append(b.table.Hints, Hint{c.Name, h.Example, h.Why})
}

var plainWord = regexp.MustCompile(`^[\pL\pN_=:,./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
