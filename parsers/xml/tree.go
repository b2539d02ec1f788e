package xml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/parsers/internal/chunk"
	"github.com/rowchute/rowchute/parsers/internal/literal"
	"github.com/rowchute/rowchute/udx"
)

// tree is the element paths that one scanner has met.
type tree struct {
	root     *node // stands for the stream; its children are root elements
	size     int   // nodes and attributes
	numbered int   // attributes that bind a prefix which ends in a digit
	fields   *chunk.Fields
	key      []byte // scratch for a variant's key
	// parentName is the field for --ancestors .., once there is one.
	parentName udx.FieldID
	// members is by field, and kept only if some elements may become JSON.
	members map[udx.FieldID]member
}

// A tree past staleSize is grown afresh for the next chunk. One that reaches
// maxSize within a chunk is refused.
const staleSize, maxSize = 2 * udx.MaxFields, 10 * udx.MaxFields

// role is what an element is to the job.
type role uint8

const (
	inner   role = iota // inside a record
	record              // a row
	outside             // outside any record, and loaded as udx.DocumentPart
	skipped             // outside any record, and not loaded
	anchor              // named in --ancestors
	kept                // inside an anchor, and on or below a path from it
)

// node is an element path. Some attributes change what an element is: those that
// bind prefixes, xml:space, a pivot's name and those that a selector tests. With
// any of them, an element has a variant of the node that it has without.
//
// Other scanners read only its parent, name, key and depth.
type node struct {
	name, endTag literal.Literal
	// first guesses its first child, and next the sibling that follows it.
	first, next    guess[node]
	firstAttribute guess[attribute]
	field          udx.FieldID
	role           role
	// watched is set if enter and leave must hear of it, and opened if it has ever been
	// opened. opens is set from the start tag until it is.
	watched, opened, opens bool
	asJSON                 bool // it is one value, with all that is in it
	preserve               bool // xml:space
	loose                  bool // its prefix is folded, and not bound

	// A path is open at most once at a time, so this is the stack too.
	qualified bool // it has attributes or xsi:nil, so is NULL if empty
	hasText   bool // of its own, and not blank
	cell      int
	firstRun  int

	// In this chunk, for a record or an element outside any:
	met   bool
	count int
	seen  seen

	parent             *node
	depth              int
	children, variants map[string]*node
	attributes         map[string]*attribute
	// key spells settings, the attributes that make it a variant.
	key      string
	settings map[string]string

	prefix, local, namespace string
	pivot                    *pivot
	// records and ancestors are the steps that its children may match.
	records, ancestors stepSet
	// anchors are the --ancestors paths that start at it, and wanted those that
	// end at it or above it.
	anchors, wanted stepSet
}

// noCell is the cell of an element whose text is not loaded.
const noCell = -1

// attribute is an attribute of a node.
type attribute struct {
	// opening is how it was first written, from the space before it to its quote.
	opening literal.Literal
	next    guess[attribute]
	lastTag uint64
	field   udx.FieldID
	// plain is an attribute that only needs its cell.
	plain bool

	name string
	// isData is false for xmlns, xsi:nil and the name of a pivot.
	isData, isNil bool
	incidental    bool // it is of the xsi namespace
	loose         bool // as in node
	// decisive marks one whose every value makes a variant; tests are the values that do otherwise.
	decisive bool
	tests    []test
}

// isValue reports whether the attribute is one that a user would miss.
func (a *attribute) isValue() bool { return a.isData && !a.incidental }

type setting struct{ name, value string }

// guess is what followed something before. Two guesses cover most optional
// fields and lists.
type guess[T any] struct{ likely, other *T }

func (g *guess[T]) learn(seen *T) {
	if g.likely != seen {
		g.likely, g.other = seen, g.likely
	}
}

// resume returns this scanner's node for the path that is open at the start of a chunk.
func (s *scanner) resume(open *node) *node {
	if s.root == nil || s.size > staleSize {
		s.root, s.size = &node{role: skipped, records: s.job.record.starts}, 0
	}
	if open == nil || open.depth == 0 {
		return s.root
	}
	n := s.child(s.resume(open.parent), open.name.Text, 0)
	if open.key != "" {
		n = s.variant(n, []byte(open.key), 0)
	}
	if n.role == inner || n.role == record || n.role == outside {
		n.open()
	}
	n.cell = noCell
	s.meet(n)
	return n
}

// samePath compares nodes of any two trees. Nil is the root.
func samePath(a, b *node) bool {
	for ; a != nil && b != nil; a, b = a.parent, b.parent {
		if a.name.Text != b.name.Text || a.key != b.key {
			return false
		}
	}
	return (a == nil || a.depth == 0) && (b == nil || b.depth == 0)
}

// child, variant and attribute find a part of the tree or add it. at is the
// position to blame if that breaks a limit.

func (s *scanner) child(parent *node, name string, at int) *node {
	n := parent.children[name]
	if n == nil {
		n = s.newNode(parent, name, "", at)
		put(&parent.children, name, n)
	}
	return n
}

func (s *scanner) variant(base *node, key []byte, at int) *node {
	n := base.variants[string(key)]
	if n == nil {
		n = s.newNode(base.parent, base.name.Text, string(key), at)
		put(&base.variants, n.key, n)
	}
	return n
}

func (s *scanner) attribute(n *node, name string, at int) *attribute {
	a := n.attributes[name]
	if a == nil {
		a = s.newAttribute(n, name, at)
		put(&n.attributes, name, a)
	}
	return a
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

func (s *scanner) newNode(parent *node, name, key string, at int) *node {
	s.grow(at)
	if parent.depth == maxDepth {
		s.refuseDepth(at)
	}
	n := &node{name: literal.New(name), endTag: literal.New("</" + name + ">"), parent: parent, depth: parent.depth + 1, key: key}
	for parts := strings.Split(key, "\x00"); len(parts) > 2; parts = parts[2:] {
		put(&n.settings, parts[0], parts[1])
	}
	n.prefix, n.local = splitName(name)
	n.prefix, n.namespace, n.loose = s.unfold(n.prefix), n.resolve(n.prefix), n.isLoose(name)
	space := n.settings["xml:space"]
	n.preserve = space == "preserve" || parent.preserve && space != "default"

	if parent.role != inner && parent.role != record {
		s.job.classify(n)
	}
	if n.role == inner || n.role == kept || n.role == outside && !n.enclosesRecords() {
		n.pivot = s.job.pivotFor(n)
	}
	n.asJSON = s.job.keepsWhole(n)
	n.watched = n.role != inner || parent.opened || n.asJSON
	if n.role != skipped {
		n.field = s.addField(func() (udx.Field, error) { return s.job.elementField(n) }, at)
		s.noteMember(n.field, member{name: s.unfold(name), parent: parent.field})
	}
	return n
}

// classify finds the role of an element that no record holds.
func (j *job) classify(n *node) {
	var matched stepSet
	n.records, matched = j.record.advance(n.parent.records, n)
	if matched != 0 {
		n.role = record
		return
	}
	if j.loadsOutside {
		n.role = outside
		return
	}
	n.role = skipped
	if j.lineage.selector != nil {
		j.lineage.classify(n)
	}
}

func (s *scanner) newAttribute(n *node, name string, at int) *attribute {
	s.grow(at)
	a := &attribute{name: name, loose: n.isLoose(name)}
	prefix, local := splitName(name)
	binds := name == "xmlns" || prefix == "xmlns"
	names := n.pivot != nil && n.pivot.key == name
	xsi := prefix != "" && isSchemaInstance(n.resolve(prefix))
	a.isNil = xsi && local == "nil"
	a.incidental = xsi && !a.isNil
	a.isData = !binds && !a.isNil && (!names || n.pivotName() == "")
	if xsi && n.role == skipped {
		a.isData = false // a schemaLocation does not make an empty export a record
	}
	if prefix == "xmlns" && local[len(local)-1]-'0' < 10 {
		s.numbered++
		if s.numbered == foldAfter && s.job.mayFold() {
			s.job.folds.Store(true)
		}
	}
	a.decisive = binds || names || name == "xml:space"
	if n.role != inner {
		a.tests = slices.Concat(s.job.record.testsOf(n, name), s.job.lineage.selector.testsOf(n, name))
	}
	if a.isData && (n.role == inner || n.role == record || n.role == outside || s.job.lineage.wants(n, name) != 0) {
		written, namespace := s.unfold(name), n.resolve(prefix)
		a.field = s.addField(func() (udx.Field, error) { return s.job.attributeField(n, written, namespace) }, at)
		s.noteMember(a.field, member{name: "@" + written, parent: n.field})
	}
	a.plain = a.isData && !a.loose && !a.decisive && len(a.tests) == 0 && (a.field != 0 || n.role == skipped)
	return a
}

// appendSetting adds the attribute to a variant's key, if its value calls for one.
func (a *attribute) appendSetting(key, value []byte) []byte {
	var present bool
	exact := a.decisive
	for _, t := range a.tests {
		present, exact = present || t.anyValue, exact || !t.anyValue && t.value == string(value)
	}
	if !exact && !present {
		return key
	}
	key = append(append(key, a.name...), 0)
	if exact {
		key = append(key, value...)
	} else {
		key = append(key, 1) // equals no value that a test may have
	}
	return append(key, 0)
}

func (s *scanner) grow(at int) {
	s.size++
	if s.size > maxSize {
		s.refuseFields(at)
	}
}

func (s *scanner) addField(describe func() (udx.Field, error), at int) udx.FieldID {
	id := s.fields.AddLater(describe)
	if id == 0 {
		s.refuseFields(at)
	}
	return id
}

func (s *scanner) refuseFields(at int) {
	s.refuse(at, fmt.Sprintf("there are over %d different element and attribute paths, which is the limit", udx.MaxFields), "choose a smaller record with --document")
}

func (s *scanner) refuseDepth(at int) {
	s.refuse(at, fmt.Sprintf("elements nest over %d deep, which is the limit", maxDepth), "look for start tags that are never closed")
}
