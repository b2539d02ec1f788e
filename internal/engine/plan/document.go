package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/engine/document"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Documents says how XML and JSON documents are to be divided among the tables.
func (p *Planner) Documents() document.Options {
	o, main := p.Options, p.Memory.Main
	d := document.Options{Children: p.Route.Repeats == options.Tables, Whole: p.wholePaths()}
	record := p.Memory.Family[""]
	if record != nil && hasHeldDocuments(record) {
		d.Known, d.Record, d.Surroundings = true, record.Record, record.Surroundings
	}
	// A table of the user's own gets no relatives that it has no link to.
	isUsers := main != nil && (record == nil || record.Maker == lineage.User)
	if isUsers && !hasColumn(main, udx.RowID) && p.Route.Open {
		d.Children = false
	}
	unlinked := main != nil && !hasColumn(main, udx.ParentRowID) && (isUsers || o.NewColumns == options.Ignore)
	d.Outside = o.Pick != "" || !p.Route.OneTable && !o.Columns.Any() && !unlinked
	return d
}

// hasHeldDocuments is false for a table that only CSV files or queries have filled, which
// says nothing of the record.
func hasHeldDocuments(record *lineage.Table) bool {
	for _, c := range record.Columns {
		if !c.Named {
			return true
		}
	}
	return record.Record != ""
}

// wholePaths returns the test for the objects and elements that stay whole in one column,
// by today's --type or an earlier day's. It is nil if there are none.
func (p *Planner) wholePaths() func(path string) bool {
	remembered := map[string]bool{}
	for at, columns := range p.Memory.columns {
		if slices.ContainsFunc(columns, func(c rememberedColumn) bool { return c.Intact }) {
			remembered[at.path] = true
		}
	}
	if len(remembered) == 0 && !p.Options.Types.Any() {
		return nil
	}
	return func(path string) bool { return remembered[path] || p.declaresWhole(path) }
}

func (p *Planner) declaresWhole(path string) bool {
	i := p.Options.Types.ByPath(path)
	return i != options.None && p.Options.Types.Values[i].Type.Kind == udx.JSON
}

// isDocument reports whether a member holds what lies outside the records. It has no
// key, and a merge appends to it.
func (m *member) isDocument() bool { return m.part == udx.DocumentPart && m.linked }

// linkRecords notes which table the records' parent_row_id points to: that of the
// innermost list around them, or else the documents'.
func (fp *familyPlanner) linkRecords(members []*member) {
	if !fp.HasDocuments {
		return
	}
	var holder *member
	for _, m := range members {
		m.linked = m.part == udx.DocumentPart
		if m.linked && (!m.id.Child || enclosesRecords(fp.fields[m.id.Field])) {
			holder = m
		}
	}
	if main := members[0]; main.part == "" && fp.shape.Split && holder != nil {
		main.holder, main.linked = holder, true
	}
}

// enclosesRecords reports whether the records lie in a field of udx.DocumentPart.
func enclosesRecords(f schema.Field) bool {
	return f.Part == udx.DocumentPart && f.AsRecord != "" &&
		strings.HasPrefix(f.Record, f.AsRecord+cmp.Or(f.Separator, "."))
}
