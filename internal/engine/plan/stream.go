package plan

import (
	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/route"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Stream plans the one table of rows that are written as they are read, for the fields
// that have had a value so far. More fields never change the columns of earlier ones, so
// it can be called again as they are met. Rows is zero until the input has ended.
func (p *Planner) Stream(view schema.View, shape Shape, rows int64) (*Plan, error) {
	m := &member{name: p.Names.MainTable(), rows: rows, existing: p.Memory.Main}
	m.record = &lineage.Table{Columns: map[string]lineage.Column{}}
	if p.Route.Kind == route.Fixed && m.existing == nil {
		m.existing = p.chosenTable()
	}
	for _, id := range view.Valued {
		f := p.resolve(view.Fields, view.Fields[id].Column, shape)
		if p.isAsWritten(view, f.id) && f.rule.Read != nil && !f.rule.Declared {
			f.rule = infer.Rule{Type: udx.Type{Kind: udx.Text}}
		}
		m.fields = append(m.fields, f)
	}
	b := p.newBuilder(m, &catalog.Inquiry{Known: new(catalog.Known)}, shape)
	b.closed = p.Route.Kind == route.Fixed
	t, err := b.build()
	if err != nil {
		return nil, err
	}
	return &Plan{Tables: []*Table{t}, Unmatched: p.unmatched([]*Table{t})}, nil
}

// isAsWritten reports whether a field's values are printed as they were written. Joined
// ones always are, so a list of one entry must be too.
func (p *Planner) isAsWritten(view schema.View, id udx.FieldID) bool {
	for id != 0 && !view.Fields[id].Repeats {
		id = view.Fields[id].Parent
	}
	return id != 0 && !p.Route.TableDeclares
}

// chosenTable returns a table of the chosen columns, for rows that are printed before
// their types are known: each is text unless it was declared.
func (p *Planner) chosenTable() *udx.Table {
	table := &udx.Table{Name: p.Names.MainTable()}
	for _, name := range p.Options.Columns.Texts {
		t := udx.Type{Kind: udx.Text}
		if f := p.absentField(name); f.declaration != options.None {
			t = p.newType(f)
			// With no column for them, nanoseconds stay in the value if they can.
			if finer := (udx.Type{Kind: t.Kind, Scale: 9}); t.Kind.HasFraction() && p.Dialect.Store(finer).Kind == t.Kind {
				t = finer
			}
		}
		table.Columns = append(table.Columns, udx.Column{Name: name, Type: t})
	}
	return table
}

// absentField stands for a chosen column that no field has been seen for.
func (p *Planner) absentField(name string) *field {
	f := &field{Field: schema.Field{Field: udx.Field{Name: name, Path: name}, Role: schema.Content}, renamed: name}
	f.declaration = p.find(&p.Options.Types.Selectors, f)
	f.rule = p.ruleOf(f)
	return f
}

// PartTable returns the name and suffix that a part's table would have.
func (p *Planner) PartTable(part string) (name, suffix string) {
	if part != "" {
		suffix = "_" + p.Names.endings().Name(part, part)
	}
	return p.Names.WithSuffix(suffix), suffix
}
