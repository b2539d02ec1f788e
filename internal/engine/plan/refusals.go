package plan

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// refusal is why the fields cannot go into the table at all.
func (b *builder) refusal() error {
	guessed := slices.ContainsFunc(b.fields, func(f *field) bool { return f.Guessed })
	switch {
	case len(b.scalars) > 0:
		return fmt.Errorf("table %s has JSON in the columns %s, but their fields do not repeat in this input; name the "+
			"elements that may repeat with --lists, or if the values are JSON themselves say so with --type COL=json",
			b.table.Name, List(b.scalars))
	case len(b.refused) > 0:
		return fmt.Errorf("table %s lacks the columns %s; %s", b.table.Name, List(b.refused), newColumnsAdvice)
	case guessed && b.matched == 0 && b.fed > 0 && b.suffix == "" && len(b.columns) > 0 && b.Memory.Family.Record() == "":
		return fmt.Errorf("table %s has no column for any field of the record that was guessed; if the guess is right, "+
			"name the record with --document", b.table.Name)
	case b.replacesWithComplaint():
		return fmt.Errorf("the input is one record that has none of the fields of table %s, as a service's error reply "+
			"does, so it replaces nothing; drop the table first if that is meant", b.table.Name)
	case b.fed > 0 || b.rows == 0 || b.sibling && b.Options.Columns.Any():
		return nil
	case b.Batched && b.Route.TableDeclares && len(b.fields) > 0:
		// A COPY inside Vertica can add no column, and would take the messages for nothing.
	case b.Batched && (b.existing != nil || b.Options.Columns.Any()):
		return nil
	case len(b.fields) == 0:
		return fmt.Errorf("none of the %d records for table %s holds a value", b.rows, b.table.Name)
	}
	names := make([]string, len(b.fields))
	for i, f := range b.fields {
		names[i] = udx.CleanName(b.preferred(f))
	}
	return fmt.Errorf(
		"no field has a column in table %s, so every row would be empty; the input has %s",
		b.table.Name,
		List(names),
	)
}

// complaint matches the paths in which services say what went wrong.
var complaint = regexp.MustCompile(`(?i)error|fault|exception|message|detail|status`)

// replacesWithComplaint reports whether a lone XML or JSON record that looks like an error reply
// would take the place of rows with which it has no field in common.
func (b *builder) replacesWithComplaint() bool {
	if b.Options.Mode != udx.Replace || b.suffix != "" || b.rows != 1 || b.existing == nil || b.Options.Columns.Any() {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(b.fields), func(f *field) bool { return f.Role != schema.Content })
	complains := slices.ContainsFunc(own, func(f *field) bool { return complaint.MatchString(f.Path) })
	return complains && !slices.ContainsFunc(own, func(f *field) bool { return f.Record == "" || b.isKnown(f) })
}

// isKnown reports whether the table had a column for a field before this load.
func (b *builder) isKnown(f *field) bool {
	column := b.table.Route[f.id]
	return column != 0 && hasColumn(b.existing, b.table.Fits[column-1].Name)
}

const newColumnsAdvice = "--new-columns add adds them, and --new-columns ignore leaves them out"

func errNewList(m *member) error {
	return fmt.Errorf("table %s has no child table for the fields in %s; %s",
		m.parent.name, options.WithoutNamespaces(m.lists[0]), newColumnsAdvice)
}

// lacksArray reports whether single values would enter a column of arrays. Which
// element on the field's path was the list, the column does not say.
func (b *builder) lacksArray(to udx.Type, f *field) bool {
	return b.shape.Repeats == options.JSON && !b.Route.Flat && to.Kind == udx.JSON && !f.rule.Type.Kind.IsJSON() &&
		f.stats != nil && f.stats.Values > f.stats.Empty
}

// checkRequired refuses an input that has no field for a column that needs a value.
func (b *builder) checkRequired() error {
	if b.existing == nil || b.closed || b.rows == 0 && !b.Route.Flat {
		return nil
	}
	for _, c := range b.existing.Columns {
		if c.NotNull && !c.Default && b.index(c.Name) < 0 {
			return fmt.Errorf("column %q of table %s needs a value, and the input has no such field; "+
				"--rename FIELD=%s gives it one", c.Name, b.table.Name, c.Name)
		}
	}
	return nil
}
