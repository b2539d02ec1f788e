package plan

import (
	"cmp"
	"fmt"

	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/udx"
)

// origin is what a column would remember of the input.
func (b *builder) origin(in Input) lineage.Origin {
	o := b.Arrays[in.ID]
	if b.Repeats == "tables" {
		o.Repeats = b.Repeats
	}
	o.Part, o.Record, o.Path = in.Field.Part, in.Field.Record, in.Field.Path
	o.Named = in.Field.Always && in.Field.Parent == 0 || b.isRenamed(in.Field)
	return o
}

// findOwners notes the existing columns whose fields are known, and which of
// those fields are in this input.
func (b *builder) findOwners() error {
	b.owners, b.awaited = map[string]lineage.Origin{}, map[string]bool{}
	b.byPath = map[string][]string{}
	for _, c := range b.Existing.Columns {
		if o, ok := b.Lineage[b.Suffix][c.Name]; ok {
			b.owners[c.Name], b.byPath[o.Path] = o, append(b.byPath[o.Path], c.Name)
			// Its repeats may all lie in child tables, so no field need meet its own column.
			if o.Repeats == "tables" && b.Repeats != o.Repeats && len(b.Inputs) > 0 {
				return b.otherRepeats(o)
			}
		}
	}
	for _, in := range b.Inputs {
		for _, column := range b.byPath[in.Field.Path] {
			o := b.owners[column]
			if o.Repeats != "" && o.Repeats != b.Repeats {
				return b.otherRepeats(o)
			}
			if in.Field.Guessed && o.Record != "" && o.Record != in.Field.Record {
				return fmt.Errorf("table %s holds %s records, and the guess for this input is %s; name the record with --document",
					b.table.Name, o.Record, in.Field.Record)
			}
			elsewhere := b.isRenamed(in.Field) && !udx.SameName(b.nameOf(in.Field), column)
			b.awaited[column] = b.awaited[column] || o.Holds(b.origin(in)) && !elsewhere
		}
	}
	return nil
}

func (b *builder) otherRepeats(o lineage.Origin) error {
	return udx.Usagef("table %s was loaded with --repeats %s; give that again, or load into another --table", b.table.Name, o.Repeats)
}

// name names an input's column, passing over those that hold other fields.
func (b *builder) name(in Input) string {
	field, passed := b.origin(in), ""
	b.names.barred = func(column string) bool {
		o, owned := b.owners[column]
		barred := owned && !o.Holds(field) && (b.awaited[column] || !o.Lends(column, field))
		if barred {
			passed = cmp.Or(passed, column)
		}
		return barred
	}
	name := b.names.Name(cmp.Or(b.formerName(in), b.nameOf(in.Field)), in.Field.Path)
	b.names.barred = nil
	if _, exists := b.existing[name]; exists || passed == "" {
		return name
	}
	warning := fmt.Sprintf("column %s of %s holds %s, so %s is named %s", passed, b.table.Name, b.owners[passed].Path, field.Path, name)
	if b.owners[passed].Path == field.Path {
		warning = fmt.Sprintf("%s now repeats where it did not, so its arrays are named %s and column %s of %s keeps the earlier values; "+
			"--lists on a table's first load avoids this", field.Path, name, passed, b.table.Name)
	} else if !b.awaited[passed] {
		warning += fmt.Sprintf("; if they are the same field, give --rename %s=%s", udx.CleanName(in.Field.Name), passed)
	}
	b.table.Warnings = append(b.table.Warnings, warning)
	return name
}

// formerName is the column of a field that is named in another way today: a FIX tag
// with and without its dictionary's name, or an element with a new prefix.
func (b *builder) formerName(in Input) string {
	field := b.origin(in)
	if !in.Field.Aliased || field.Named || len(b.Columns) > 0 || len(b.names.free[udx.FoldName(in.Field.Name)]) > 0 {
		return ""
	}
	for _, column := range b.byPath[field.Path] {
		if o := b.owners[column]; o.Holds(field) && !o.Named {
			return column
		}
	}
	return ""
}

// own gives a column to an input, unless it only borrows the column.
func (b *builder) own(column string, in Input) {
	field := b.origin(in)
	if o, owned := b.owners[column]; !owned || o.Named && !field.Named {
		b.table.Origins[column] = field
	}
}
