package xml

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// census counts the elements outside records, by their paths of local names. It
// guesses the record, and explains an input in which none matched.
type census struct {
	root   tally
	levels [][]*tally // by depth, from the root elements down
	size   int
	stream int
	// hasItem is set even by an element that there is no room to count.
	hasItem bool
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

// The default record, and that of an Atom feed.
const item, entry = "item", "entry"

func (c *census) add(met []*node) {
	for _, n := range met {
		c.hasItem = c.hasItem || n.local == item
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

// choice is a guessed record.
type choice struct {
	name, selector string
	// certain is set where the format, and not the day's data, says so.
	certain bool
}

func (c *census) guess() (choice, error) {
	feed := c.feedRecord()
	if c.hasItem {
		return choice{item, item, feed == item}, nil
	}
	if feed != "" && c.count(feed) == 0 {
		return choice{feed, feed, true}, nil
	}
	depth := slices.IndexFunc(c.levels, func(level []*tally) bool {
		return slices.ContainsFunc(level, func(t *tally) bool { return t.repeats })
	})
	candidates := c.levels[0]
	if depth >= 0 {
		candidates = slices.DeleteFunc(slices.Clone(c.levels[depth]), func(t *tally) bool { return !t.repeats })
	} else if c.size == 1 && candidates[0].seen == 0 {
		return choice{selector: "/*/*"}, nil // an export with nothing in it
	}
	name := candidates[0].name
	if slices.ContainsFunc(candidates, func(t *tally) bool { return t.name != name }) {
		return choice{}, udx.Usagef("cannot tell which element is the record: the candidates are %s; name one with --document", list(candidates))
	}
	selector := strings.Repeat("/*", max(0, depth)) + "/" + name
	if c.occursElsewhere(name, max(0, depth)) {
		name = selector
	}
	return choice{name: name, selector: selector}, nil
}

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

// occursElsewhere reports whether a name alone would select more than it does at one level.
func (c *census) occursElsewhere(name string, depth int) bool {
	for d, level := range c.levels {
		for _, t := range level {
			outermost := t.name == name && d != depth
			for p := t.parent; outermost && p != nil; p = p.parent {
				outermost = p.name != name
			}
			if outermost {
				return true
			}
		}
	}
	return false
}

// vacant reports whether an input without records is simply empty today, and not
// full of something else.
func (c *census) vacant(record *selector) bool {
	_, name := splitName(record.steps[len(record.steps)-1].name)
	feed := c.feedRecord()
	if c.count(name) > 0 || name != "*" && nameLength([]byte(name)) < len(name) {
		return false // it is there in another case or place, or is mistyped
	}
	if t := c.named("error"); t != nil && (t.seen != 0 || t.children != nil || t.parent == &c.root) {
		return false // a failed download must not empty a table
	}
	if feed != "" {
		return c.count(feed) == 0
	}
	var container string
	if n := len(record.steps); n > 1 && !record.steps[n-2].last {
		_, container = splitName(record.steps[n-2].name)
	}
	var repeats, content, awaited bool
	for _, t := range c.all() {
		repeats = repeats || t.repeats
		content = content || t.seen&seenText != 0 || t.seen != 0 && t.parent != &c.root
		// Beside a header, <orders/> or <OrderList/> is where the orders would be.
		alike := len(name) > 2 && t.seen == 0 && strings.Contains(strings.ToLower(t.name), strings.ToLower(name))
		awaited = awaited || t.children == nil && (alike || t.name == container)
	}
	return !repeats && (!content || awaited)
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
