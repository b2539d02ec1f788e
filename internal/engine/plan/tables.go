package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/engine/catalog"
	"github.com/rowchute/rowchute/internal/engine/flatten"
	"github.com/rowchute/rowchute/internal/engine/infer"
	"github.com/rowchute/rowchute/internal/engine/lineage"
	"github.com/rowchute/rowchute/internal/engine/options"
	"github.com/rowchute/rowchute/internal/engine/schema"
	"github.com/rowchute/rowchute/udx"
)

// Input is what the input has shown.
type Input struct {
	View  schema.View
	Shape Shape
	// Rows counts each table's rows, and Stats sums up a field's values. Both are nil
	// for a source that has described its fields and is yet to be read.
	Rows  map[flatten.Table]int64
	Stats func(udx.FieldID) infer.Stats
}

// Tables plans the tables that hold the input.
func (p *Planner) Tables(in Input, known *catalog.Known) (*Plan, error) {
	ask := &catalog.Inquiry{Known: known}
	plan, err := p.newFamilyPlanner(ask, in.View.Fields, in.Shape).plan(in)
	return plan, ask.Outcome(err)
}

func (fp *familyPlanner) plan(in Input) (*Plan, error) {
	plan := new(Plan)
	if err := fp.checkRepeats(in); err != nil {
		return nil, err
	}
	members := fp.chosenMembers(fp.members(in))
	fp.linkRecords(members)
	members, err := fp.placeAll(members, plan)
	if err != nil {
		return nil, err
	}
	descendants, hasChildren := fp.descendants(members), false
	for _, m := range members {
		children := descendants(m)
		hasChildren = hasChildren || len(children) > 0 || m.linked
		if len(children) == 0 && !m.id.Child && !m.linked && fp.Options.Repeats != options.Tables && !isKeyed(m.record) {
			m.fields = slices.DeleteFunc(m.fields, func(f *field) bool { return f.isLink() && f.Name == udx.RowID })
		}
		t, err := fp.planMember(m, len(members) > 1)
		if err != nil {
			return nil, err
		}
		if t.Mode == udx.Merge {
			t.Children = children
			for i, child := range children {
				t.Children[i].Untouched = !fp.mergesInto(child, members)
			}
		}
		t.Outside = m.part == udx.DocumentPart && !fp.Route.Flat
		plan.Tables = append(plan.Tables, t)
	}
	plan.Unmatched = fp.unmatched(plan.Tables)
	if err := fp.pick(plan); err != nil {
		return nil, err
	}
	// Tables that are not named after one table are no family.
	if fp.Options.Pick == "" && fp.Names.Main != "" && len(fp.Memory.Family) > 0 {
		replaces := fp.Options.Mode == udx.Replace
		if replaces {
			plan.Emptied = fp.emptied(plan.Tables)
		}
		if replaces || hasChildren {
			plan.Turn = fp.spelled(fp.Memory.Family.Suffixes()[0])
		}
	}
	fp.remember(plan, members)
	return plan, nil
}

// mergesInto reports whether a merge replaces the rows of a child table. It leaves alone
// what --pick and --columns leave out.
func (fp *familyPlanner) mergesInto(child udx.Table, members []*member) bool {
	columns := &fp.Options.Columns
	if fp.Options.Pick != "" {
		return false
	}
	if !columns.Any() || slices.ContainsFunc(members, func(m *member) bool { return m.suffix == child.Suffix }) {
		return true
	}
	for column, c := range fp.family[child.Suffix].Columns {
		if c.Path == flatten.RowIDPath || c.Path == flatten.ParentRowIDPath || column == udx.RowPosition {
			continue
		}
		names := append([]string{column, c.Field}, c.Former...)
		named := slices.ContainsFunc(names, func(name string) bool { return columns.ByName(name) != options.None })
		if named || columns.ByPath(c.Path, names...) != options.None {
			return true
		}
	}
	return slices.ContainsFunc(child.Children, func(below udx.Table) bool { return fp.mergesInto(below, members) })
}

// checkRepeats refuses to store repeats in one way where a table has them in another.
func (fp *familyPlanner) checkRepeats(in Input) error {
	if fp.Route.Flat || len(in.View.Valued) == 0 {
		return nil
	}
	for _, suffix := range fp.family.Suffixes() {
		record, stored := fp.family[suffix], options.Repeats("")
		if record.IsChild() || isKeyed(record) {
			stored = options.Tables
		}
		for _, c := range record.Columns {
			if c.Arrays {
				stored = options.JSON
			}
		}
		afresh := fp.ask.Table(fp.Names.WithSuffix(suffix)).Afresh
		if stored != "" && stored != fp.repeats() && !afresh {
			return udx.Usagef("table %s was loaded with --repeats %s; give that or no --repeats, or load into another --table",
				fp.spelled(suffix), stored)
		}
	}
	return nil
}

func (fp *familyPlanner) repeats() options.Repeats { return cmp.Or(fp.shape.Repeats, options.Join) }

// members sorts the fields into tables, parents before their children.
func (fp *familyPlanner) members(in Input) []*member {
	fields, lists := fp.fields, fp.shape.Lists
	if fp.shape.Split { // the links were declared after the lists were known
		lists = append(slices.Clone(lists), make(flatten.Lists, len(fields)-len(lists))...)
	}
	tableOf := func(id udx.FieldID) flatten.Table {
		if fp.shape.Split && lists.Nearest(fields, id) != 0 {
			return flatten.Table{Field: lists.Nearest(fields, id), Child: true}
		}
		return flatten.Table{Field: fields[id].Lead}
	}
	byID, listed := map[flatten.Table]*member{}, map[udx.FieldID]bool{}
	valued := slices.Clone(in.View.Valued)
	slices.SortStableFunc(valued, func(a, b udx.FieldID) int { return cmp.Compare(fields[a].Role, fields[b].Role) })
	for _, id := range valued {
		table := tableOf(id)
		if !fp.shape.Split || int(id) < len(fp.shape.Joined) && fp.shape.Joined[id] {
			id = fields[id].Column
		}
		// An earlier plan of this input may have declared links that this one has no use for.
		stale := fields[id].Role == schema.Link && (!fp.shape.Split || fields[id].Parent != 0 && !lists[fields[id].Parent])
		if listed[id] || stale || in.Rows[table] == 0 && !fp.Route.Flat {
			continue
		}
		listed[id] = true
		if byID[table] == nil {
			byID[table] = &member{id: table, rows: in.Rows[table], part: fields[id].Part}
		}
		byID[table].fields = append(byID[table].fields, fp.measured(in, id, in.Rows[table]))
	}
	if main := (flatten.Table{}); byID[main] == nil && (len(byID) == 0 || in.Rows[main] > 0) {
		byID[main] = &member{rows: in.Rows[main]}
	}
	members := slices.SortedFunc(maps.Values(byID), func(a, b *member) int {
		if a.id.Child != b.id.Child {
			return cmp.Compare(rank(a.id.Child), rank(b.id.Child))
		}
		return cmp.Compare(a.id.Field, b.id.Field)
	})
	for _, m := range members {
		if m.id.Child {
			m.parent = byID[flatten.Table{Field: fields[m.id.Field].Lead}]
			if above := lists.Above(fields, m.id.Field); above != 0 {
				m.parent = byID[flatten.Table{Field: above, Child: true}]
			}
			m.lists = append([]string{fields[m.id.Field].Path}, m.parent.lists...)
		}
	}
	return members
}

func rank(later bool) int {
	if later {
		return 1
	}
	return 0
}

// measured returns a field with its statistics, if the input has any.
func (fp *familyPlanner) measured(in Input, id udx.FieldID, rows int64) *field {
	f := fp.resolve(fp.fields, id, fp.shape)
	if in.Stats != nil {
		stats := in.Stats(id)
		stats.Rule, f.stats = f.rule, &stats
		if f.isLink() {
			stats.Values, stats.Bytes, stats.Chars = rows, flatten.KeySize, flatten.KeySize
		}
	}
	return f
}

// chosenMembers drops the child tables in and below which --columns chooses nothing.
func (fp *familyPlanner) chosenMembers(members []*member) []*member {
	if !fp.Options.Columns.Any() {
		return members
	}
	wanted := map[*member]bool{}
	for _, m := range members {
		if slices.ContainsFunc(
			m.fields,
			func(f *field) bool { return !f.isLink() && fp.find(&fp.Options.Columns, f) != options.None },
		) {
			for above := m; above != nil; above = above.parent {
				wanted[above] = true
			}
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return m.id.Child && !wanted[m] && fp.Options.Pick == "" })
}

// placeAll gives each member its table, and returns those that get one. To an existing
// table a new list is a new field, which --new-columns may turn away.
func (fp *familyPlanner) placeAll(members []*member, plan *Plan) (placed []*member, _ error) {
	dropped := map[*member]bool{}
	for _, m := range members {
		dropped[m] = dropped[m.parent]
		if !dropped[m] {
			if err := fp.place(m); err != nil {
				return nil, err
			}
			isNew := m.id.Child && m.existing == nil && m.parent.existing != nil && fp.Options.Repeats == ""
			if isNew && fp.Options.NewColumns == options.Fail {
				return nil, errNewList(m)
			}
			dropped[m] = isNew && fp.Options.NewColumns == options.Ignore
			if dropped[m] {
				delete(fp.family, m.suffix)
			}
		}
		if !dropped[m] {
			placed = append(placed, m)
			continue
		}
		for _, f := range m.fields {
			if !f.isLink() {
				plan.Ignored = append(plan.Ignored, udx.CleanName(f.Name))
			}
		}
	}
	return placed, nil
}

func (fp *familyPlanner) planMember(m *member, sibling bool) (*Table, error) {
	if fp.ownsFamily(m) {
		if record := proven(fp.ask.Family(m.name).Tables[""], m.existing); record != nil {
			m.record = record
		}
		m.record.Part = ""
	}
	b := fp.newBuilder(m, fp.ask, fp.shape)
	b.sibling = sibling
	t, err := b.build()
	if err != nil {
		return nil, err
	}
	return t, fp.checkUnproven(m, t)
}

// ownsFamily reports whether a table is a family of its own, as each of many copied tables is.
func (fp *familyPlanner) ownsFamily(m *member) bool { return fp.Route.Flat && m.suffix != "" }

// pick keeps the table that the user chose. A stream has room for only one.
func (fp *familyPlanner) pick(plan *Plan) error {
	choice := fp.Options.Pick
	if choice == "" && (!fp.Dialect.Limits().Streaming || len(plan.Tables) <= 1) {
		return nil
	}
	var names []string
	for _, t := range plan.Tables {
		if choice != "" && Picks(choice, t.Name, t.Suffix) {
			plan.Tables = []*Table{t}
			return nil
		}
		names = append(names, t.Name)
	}
	if len(plan.Tables) == 1 && plan.Tables[0].Rows == 0 && !fp.Route.Flat {
		plan.Tables = nil // there are no records, so none of the chosen kind
		return nil
	}
	return ErrPick(names)
}

// Picks reports whether --pick names a table.
func Picks(choice, name, suffix string) bool {
	return udx.SameName(choice, name) || udx.SameName("_"+choice, suffix)
}

// ErrPick asks the user to choose among tables.
func ErrPick(tables []string) error {
	return udx.Usagef("the input gives the tables %s; choose one with --pick", List(tables))
}

// remember works out what the plan adds to the lineage.
func (fp *familyPlanner) remember(plan *Plan, members []*member) {
	if !fp.ask.Known.Remembers {
		return
	}
	planned := map[string]bool{}
	for _, t := range plan.Tables {
		planned[t.Suffix] = len(t.Columns) > 0
	}
	// An open choice stays open for a table of the user's own, whose columns settle it each time.
	usersChoice := fp.Route.Open && fp.repeats() == options.Tables &&
		slices.ContainsFunc(members, func(m *member) bool { return !m.id.Child && m.record.Maker == lineage.User })
	changed := lineage.Family{}
	for suffix, record := range fp.Memory.Family {
		if !slices.Equal(record.Lists, fp.family[suffix].Lists) {
			changed[suffix] = fp.family[suffix]
		}
	}
	var updates []lineage.Update
	for _, m := range members {
		if !planned[m.suffix] || m.unproven || len(m.fields) == 0 {
			continue
		}
		m.record.ShortNames = fp.shortNames()
		if !fp.Route.Flat && !usersChoice {
			m.record.Repeats = fp.repeats()
		}
		if fp.ownsFamily(m) {
			updates = append(updates, lineage.Diff(m.name, fp.ask.Family(m.name).Stored, lineage.Family{"": m.record}))
		} else {
			changed[m.suffix] = m.record
		}
	}
	updates = append(updates, lineage.Diff(fp.Names.MainTable(), fp.Memory.stored, changed))
	plan.Lineage = slices.DeleteFunc(updates, func(u lineage.Update) bool { return !u.Changes() })
}
