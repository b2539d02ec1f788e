package fix

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rowchute/rowchute/parsers/fix/internal/dictionary"
	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/udx"
)

// plan is what a scanner has worked out about one message type in one version.
type plan struct {
	version dictionary.Version
	// label names the type in messages.
	label string
	// defined means that the version has the type, and wanted that the job keeps it.
	defined, wanted bool
	root            *scope
	prefix          udx.FieldID
	codes           []*codes // by tagIndex
	// framed means that a message of the type had tags 8, 9, 35 and 10 as plain
	// fields. misses grows with each message that is not usual.
	framed bool
	misses int
}

// scope is a place where tags occur: a message's top level, or a group's entries.
type scope struct {
	parent *scope
	part   string
	// layout is the dictionary's for this place. wider is all that any message
	// has in this group. A group with neither was guessed from its repeats.
	layout, wider *dictionary.Layout
	entry         udx.FieldID
	slots         []slot   // by tagIndex
	groups        []*scope // likewise
	// entries numbers the entries read, from 1, across messages.
	entries uint64
}

// slot is what a tag means in a scope.
type slot struct {
	// seen is the last entry that had the tag.
	seen uint64
	// field is zero until the tag has had a cell here.
	field udx.FieldID
	home  home
	// outer means that a scope around this one has the tag in its layout.
	outer bool
	role  role
	// member means that the tag is plain and has its home here.
	member bool
}

// home is where the dictionary puts a tag, as seen from a scope.
type home uint8

const (
	unresolved home = iota
	here
	outerGroup
	topLevel
	nowhere
)

// role is whether a tag opens a group.
type role uint8

const (
	unplaced role = iota // it has no field yet
	plain
	counter  // the dictionary says so
	mayCount // no dictionary says what it is
)

// planner makes a scanner's plans and scopes, and their fields, as they are needed.
type planner struct {
	job    *job
	tags   *tagTable
	fields *chunk.Fields
	plans  map[planKey]*plan
	// recent finds the plans of types of one byte with no hashing.
	recent [256]struct {
		version versionIndex
		plan    *plan
	}
	ids map[fieldKey]udx.FieldID
	// tagOf gives the tag of each field that has values.
	tagOf []tagIndex
	codes map[codesKey]*codes
	full  bool
}

type planKey struct {
	version versionIndex
	msgType string
}

type fieldKey struct {
	part   string
	parent udx.FieldID
	path   string
}

// versionIndex is a version's place in dictionary.Applications.
type versionIndex struct {
	application uint8
	transport   bool
}

const newest = uint8(len(dictionary.Applications) - 1)

func (p *planner) init(j *job, tags *tagTable, fields *chunk.Fields) {
	*p = planner{
		job: j, tags: tags, fields: fields, tagOf: []tagIndex{noTag},
		plans: map[planKey]*plan{}, ids: map[fieldKey]udx.FieldID{}, codes: map[codesKey]*codes{},
	}
}

// versionOf takes a FIXT message that names no version to be of the newest. The
// default that its session's logon gave may well be in another file.
func versionOf(l *lexer) versionIndex {
	if l.begin >= 0 {
		if v := l.value(l.begin); len(v) == 7 && string(v[:6]) == "FIX.4." && v[6]-'0' <= 4 {
			return versionIndex{application: v[6] - '0'}
		}
	}
	if l.applVer >= 0 {
		if v := l.value(l.applVer); len(v) == 1 && v[0]-'2' <= newest {
			return versionIndex{v[0] - '2', true}
		}
	}
	return versionIndex{newest, true}
}

// of returns the plan for the message that l has read.
func (p *planner) of(l *lexer) *plan {
	var msgType []byte
	if l.msgType >= 0 {
		msgType = l.value(l.msgType)
	}
	return p.ofType(versionOf(l), msgType)
}

func (p *planner) ofType(version versionIndex, msgType []byte) *plan {
	if len(msgType) != 1 {
		return p.lookUp(version, msgType)
	}
	recent := &p.recent[msgType[0]]
	if recent.plan == nil || recent.version != version {
		recent.version, recent.plan = version, p.lookUp(version, msgType)
	}
	return recent.plan
}

// maxPlans bounds the memory that garbage in tag 35 can take.
const maxPlans = 2000

func (p *planner) lookUp(index versionIndex, code []byte) *plan {
	if known := p.plans[planKey{index, string(code)}]; known != nil {
		return known
	}
	if len(p.plans) == maxPlans {
		clear(p.plans)
	}
	d, msgType := p.job.dictionary, string(code)
	pl := &plan{root: new(scope)}
	pl.version.Application = dictionary.Applications[index.application]
	pl.version.Session = pl.version.Application
	if index.transport {
		pl.version.Session = dictionary.Transport
	}
	pl.root.layout, pl.defined = d.Message(pl.version, msgType)
	name := d.MessageName(msgType)
	pl.label = quote(code)
	if name != "" {
		pl.label = msgType + " (" + name + ")"
	}
	pl.wanted = len(p.job.MsgTypes) == 0 || slices.ContainsFunc(p.job.MsgTypes, func(want string) bool {
		return want == msgType || strings.EqualFold(want, name)
	})
	if p.job.TablePerType {
		pl.root.part = cmp.Or(name, unnamedPart(code))
	}
	p.plans[planKey{index, msgType}] = pl
	return pl
}

// unnamedPart marks small letters, since case tells types apart but not tables.
func unnamedPart(code []byte) string {
	if len(code) == 0 {
		return "untyped"
	}
	part := []rune("type_")
	for _, c := range code {
		if unicode.IsLower(rune(c)) {
			part = append(part, '_')
		}
		part = append(part, rune(c))
	}
	return string(part)
}

// quote shows the start of a value in a message.
func quote(value []byte) string {
	if i := bytes.IndexByte(value, '='); i >= 0 || len(value) > 40 {
		// What follows "=" may be another field, and so a password.
		return strconv.Quote(string(value[:min(uint(i), 40)]) + "…")
	}
	return strconv.Quote(string(value))
}

// slot returns what a tag means in a scope.
func (p *planner) slot(sc *scope, tag tagIndex) *slot {
	if int(tag) >= len(sc.slots) {
		sc.slots = append(sc.slots, make([]slot, len(p.tags.list)-len(sc.slots))...)
	}
	s := &sc.slots[tag]
	if s.home != unresolved {
		return s
	}
	number := p.tags.list[tag].number
	s.home = nowhere
	if sc.parent != nil {
		s.home = p.slot(sc.parent, tag).home
		if s.home == here {
			s.home = outerGroup
			if sc.parent.parent == nil {
				s.home = topLevel
			}
		}
		_, inParent := sc.parent.layout.Member(number)
		s.outer = inParent || p.slot(sc.parent, tag).outer
	}
	_, inLayout := sc.layout.Member(number)
	if _, inWider := sc.wider.Member(number); inLayout || inWider && !s.outer {
		s.home = here
	}
	return s
}

// declare gives a tag its field and its role in a scope.
func (p *planner) declare(sc *scope, tag tagIndex, s *slot) {
	info := &p.tags.list[tag]
	number := strconv.Itoa(info.number)
	field := udx.Field{Part: sc.part, Parent: sc.entry, Path: "tag " + number, Name: p.name(info), Key: number, Aliased: true}
	field.Short = info.Name
	if (p.job.Names == "dictionary" || p.job.Names == "short") && info.Name != "" {
		field.Key = info.Name
	}
	field.Type.Kind = info.Type.Kind()
	if info.secret || info.named {
		field.Type.Kind = udx.Text
	}
	if p.job.dictionary.Group(info.number) != nil {
		field.Group = field.Name + "_count" // the plain name is that of its entries' table
		field.ShortGroup = cmp.Or(info.Name, field.Name) + "_count"
	}
	field.Read = reader(field.Type.Kind)
	s.field, s.role = p.field(field, tag), plain

	var layout *dictionary.Layout
	if member, ok := sc.layout.Member(info.number); ok {
		layout = member.Group()
	}
	switch wider := p.job.dictionary.Group(info.number); {
	case info.secret:
	case layout != nil || wider != nil:
		s.role = counter
		sc.addGroup(tag, layout, wider)
	case info.Type == "" || info.Type == "NUMINGROUP":
		s.role = mayCount
	}
	s.member = s.role == plain && s.home == here
}

func (sc *scope) addGroup(tag tagIndex, layout, wider *dictionary.Layout) {
	sc.groups = append(sc.groups, make([]*scope, len(sc.slots)-len(sc.groups))...)
	sc.groups[tag] = &scope{parent: sc, part: sc.part, layout: layout, wider: wider}
}

// group returns the scope of the entries that a tag counts.
func (p *planner) group(sc *scope, tag tagIndex) *scope {
	if int(tag) >= len(sc.groups) || sc.groups[tag] == nil {
		sc.addGroup(tag, nil, nil)
	}
	g := sc.groups[tag]
	if g.entry == 0 {
		info := &p.tags.list[tag]
		name := p.name(info)
		g.entry = p.field(udx.Field{
			Part: sc.part, Parent: sc.entry, Path: "group " + strconv.Itoa(info.number),
			Name: name + "_entry", Group: name, Repeats: true, Hollow: true,
			Short: cmp.Or(info.Name, name) + "_entry", ShortGroup: info.Name,
		}, noTag)
	}
	return g
}

func (p *planner) name(info *tagInfo) string {
	if p.job.Names == "dictionary" && info.Name != "" {
		return info.Name
	}
	return "FIX" + strconv.Itoa(info.number)
}

// field returns a field's ID, which all message types of one part share.
func (p *planner) field(f udx.Field, tag tagIndex) udx.FieldID {
	key := fieldKey{f.Part, f.Parent, f.Path}
	id := p.ids[key]
	if id == 0 {
		id = p.fields.Add(f)
		p.ids[key], p.tagOf, p.full = id, append(p.tagOf, tag), id == 0
	}
	return id
}
