package xml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// census counts the elements outside records, by their paths of local names. It
// explains an input in which none matched.
type census struct {
	root   tally
	levels [][]*tally // by depth, from the root elements down
	size   int
	stream int
}

type tally struct {
	name, namespace string
	parent          *tally
	children        map[string]*tally
	total           int64
	// inStream is the count in the last stream that had any.
	inStream, stream int
	repeats          bool
	seen             seen
}

// seen is what elements have been found to hold.
type seen uint8

const (
	seenText seen = 1 << iota
	seenAttributes
)

// The usual record, and that of an Atom feed.
const item, entry = "item", "entry"

func (c *census) add(met []*node) {
	for _, n := range met {
		t := c.find(n)
		if t == nil {
			continue
		}
		if t.stream != c.stream {
			t.inStream, t.stream = 0, c.stream
		}
		t.inStream += n.count
		t.total += int64(n.count)
		t.repeats, t.seen = t.repeats || t.inStream > 1, t.seen|n.seen
	}
}

// find returns the tally for a node, or nil if there is no room for it.
func (c *census) find(n *node) *tally {
	if n.depth == 0 {
		return &c.root
	}
	parent := c.find(n.parent)
	if parent == nil {
		return nil
	}
	t := parent.children[n.local]
	if t == nil && c.size < 2*udx.MaxFields {
		t = &tally{name: n.local, namespace: n.namespace, parent: parent}
		put(&parent.children, t.name, t)
		if n.depth > len(c.levels) {
			c.levels = append(c.levels, nil)
		}
		c.levels[n.depth-1] = append(c.levels[n.depth-1], t)
		c.size++
	}
	return t
}

func (c *census) rootName() string { return c.levels[0][0].name }

// feedRecord returns the record of an RSS or Atom feed, if the input is one.
func (c *census) feedRecord() string {
	switch root := c.levels[0][0]; {
	case len(c.levels[0]) > 1:
	case root.name == "rss" || root.name == "RDF" && root.children["channel"] != nil:
		return item
	case root.name == "feed" && root.namespace == "http://www.w3.org/2005/Atom":
		return entry
	}
	return ""
}

func (c *census) all() []*tally { return slices.Concat(c.levels...) }

func (c *census) count(name string) (total int64) {
	for _, t := range c.all() {
		if strings.EqualFold(t.name, name) {
			total += t.total
		}
	}
	return total
}

// named returns the shallowest element that has a name, in any case, or nil.
func (c *census) named(name string) *tally {
	for _, t := range c.all() {
		if strings.EqualFold(t.name, name) {
			return t
		}
	}
	return nil
}

// reportsError reports whether the input looks like a service's complaint.
func (c *census) reportsError() bool {
	return slices.ContainsFunc(c.all(), func(t *tally) bool {
		isRoot := t.parent == &c.root
		switch strings.ToLower(t.name) {
		case "error", "errors", "fault", "exception":
			return isRoot || t.seen != 0 || t.children != nil
		case "html":
			return isRoot
		}
		return false
	})
}

// vacant reports whether an input without records is simply empty today, and not
// full of something else.
func (c *census) vacant(record *selector) bool {
	name := record.lastName()
	if c.count(name) > 0 || name != "*" && nameLength([]byte(name)) < len(name) {
		return false // it is there in another case or place, or is mistyped
	}
	if c.reportsError() {
		return false
	}
	if c.feedRecord() != "" {
		return c.hasEmptyList(record)
	}
	return c.hasEmptyList(record) || !slices.ContainsFunc(c.all(), func(t *tally) bool {
		return t.repeats || t.seen&seenText != 0 || t.seen != 0 && t.parent != &c.root
	})
}

// hasEmptyList reports whether the input has a place for the records with nothing in
// it: a feed with no entries, the element before the record in its path, or for the
// record order an <orders/> or <OrderList/>.
func (c *census) hasEmptyList(record *selector) bool {
	if feed := c.feedRecord(); feed != "" {
		return c.count(feed) == 0
	}
	name, container := strings.ToLower(record.lastName()), ""
	if n := len(record.steps); n > 1 && !record.steps[n-2].last {
		_, container = splitName(record.steps[n-2].name)
	}
	found := false
	for _, t := range c.all() {
		if t.repeats {
			return false
		}
		bare := t.seen == 0 || t.parent == &c.root
		alike := bare && len(name) > 2 && strings.Contains(strings.ToLower(t.name), name)
		found = found || t.children == nil && t.seen&seenText == 0 && (alike || t.name == container)
	}
	return found
}

// isEmptyAt reports whether the element at a path of local names is there, with nothing
// in it. A root must have no attributes either, which may be all that an error has.
func (c *census) isEmptyAt(path string) bool {
	t := &c.root
	for name := range strings.SplitSeq(path, "/") {
		t = t.children[name]
		if t == nil {
			return false
		}
	}
	return t.children == nil && t.seen&seenText == 0 && (t.seen == 0 || t.parent != &c.root)
}

func (c *census) list() string { return list(c.all()) }

// list names the first few elements, with how many there are of each.
func list(tallies []*tally) string {
	const most = 20
	var names []string
	totals := map[string]int64{}
	for _, t := range tallies {
		if _, seen := totals[t.name]; !seen {
			names = append(names, t.name)
		}
		totals[t.name] += t.total
	}
	var items []string
	for _, name := range names[:min(len(names), most)] {
		items = append(items, fmt.Sprintf("%.80s (%d)", name, totals[name]))
	}
	if len(names) > most {
		items = append(items, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(items, ", ")
}
