package xml

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// selector is the part of XPath that a start tag can answer: one or more paths
// of names, each with tests on attributes.
type selector struct {
	steps []step // of all its paths, one after another
	// starts are the first steps.
	starts stepSet
}

// stepSet has a bit for each of a selector's steps.
type stepSet uint64

const maxSteps = 64

type step struct {
	name  string // local, with a prefix, or "*"
	tests []test
	// anywhere lets the step match at any depth below the one before.
	anywhere    bool
	isAttribute bool
	last        bool
}

// test is [@name='value'], or [@name] if anyValue.
type test struct {
	name, value string
	anyValue    bool
}

func (st *step) matchesName(name string) bool {
	_, local := splitName(name)
	return st.name == "*" || st.name == local || st.name == name
}

func (st *step) matches(n *node) bool {
	if st.isAttribute || !st.matchesName(n.name.Text) && !st.matchesAlias(n) {
		return false
	}
	return !slices.ContainsFunc(st.tests, func(t test) bool {
		value, present := n.settings[t.name]
		return !present || !t.anyValue && value != t.value
	})
}

// matchesAlias matches prefix:name to an element that has another prefix for the same namespace.
func (st *step) matchesAlias(n *node) bool {
	prefix, local := splitName(st.name)
	return prefix != "" && local == n.local && n.resolve(prefix) == n.namespace
}

// lastName returns the local name of the elements that it selects.
func (sel *selector) lastName() string {
	_, name := splitName(sel.steps[len(sel.steps)-1].name)
	return name
}

// advance takes the steps that n may match. It returns those that its children
// may match, and the last steps that it did match.
func (sel *selector) advance(live stepSet, n *node) (next, matched stepSet) {
	for ; live != 0; live &= live - 1 {
		k := bits.TrailingZeros64(uint64(live))
		st, bit := &sel.steps[k], stepSet(1)<<k
		if st.anywhere {
			next |= bit
		}
		switch {
		case !st.matches(n):
		case st.last:
			matched |= bit
		default:
			next |= bit << 1
		}
	}
	return next, matched
}

// testsOf returns the tests that an attribute of n may have to pass.
func (sel *selector) testsOf(n *node, attribute string) (tests []test) {
	if sel == nil {
		return nil
	}
	for _, st := range sel.steps {
		for _, t := range st.tests {
			if _, local := splitName(st.name); t.name == attribute && (local == "*" || local == n.local) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// parseSelector reads a selector of elements. flag is for messages.
func parseSelector(flag, text string) (*selector, error) {
	sel := new(selector)
	if name := strings.TrimSpace(text); name != "" && !strings.ContainsAny(name, "/[]|@*") {
		// Even a name that no element can have is looked for, to show what the input does hold.
		return &selector{steps: []step{{name: name, anywhere: true, last: true}}, starts: 1}, nil
	}
	if !sel.parse(text) || slices.ContainsFunc(sel.steps, func(st step) bool { return st.isAttribute }) {
		return nil, udx.Usagef("%s cannot be %q: expected an element's name or path, such as order, channel/item or row[@type='sale']", flag, text)
	}
	return sel, nil
}

// parse adds the paths in text, which "|" separates.
func (sel *selector) parse(text string) bool {
	r := reader(text)
	for more := true; more; more = r.take("|") {
		sel.starts |= 1 << len(sel.steps)
		anywhere := r.take("//") || r.take(".//") || !r.take("/")
		for {
			st, ok := r.step()
			if !ok || len(sel.steps) == maxSteps {
				return false
			}
			st.anywhere = anywhere
			anywhere = r.take("//")
			st.last = !anywhere && !r.take("/")
			sel.steps = append(sel.steps, st)
			if st.last {
				break
			}
		}
	}
	return strings.TrimSpace(string(r)) == ""
}

// reader is the rest of a selector.
type reader string

func (r *reader) take(token string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(string(*r)), token)
	*r = reader(rest)
	return ok
}

func (r *reader) name() string {
	r.take("")
	name := string((*r)[:nameLength([]byte(*r))])
	r.take(name)
	return name
}

func (r *reader) quoted() (string, bool) {
	for _, quote := range []string{"'", `"`} {
		if r.take(quote) {
			text, rest, ok := strings.Cut(string(*r), quote)
			*r = reader(rest)
			return text, ok
		}
	}
	// The shell eats the quotes of row[@type='sale'] unless they are quoted in turn.
	text, _, ok := strings.Cut(string(*r), "]")
	*r = (*r)[len(text):]
	return strings.TrimSpace(text), ok
}

func (r *reader) step() (st step, ok bool) {
	st.isAttribute = r.take("@")
	if !r.take("*:") && r.take("*") {
		st.name = "*"
	} else {
		st.name = r.name()
	}
	for r.take("[") {
		for more := true; more; more = r.take("and") {
			if !r.predicate(&st) {
				return st, false
			}
		}
		if !r.take("]") {
			return st, false
		}
	}
	return st, st.name != ""
}

func (r *reader) predicate(st *step) (ok bool) {
	if st.name == "*" && (r.take("local-name()") || r.take("name()")) && r.take("=") {
		st.name, ok = r.quoted()
		return ok
	}
	if !r.take("@") {
		return false
	}
	t := test{name: r.name(), anyValue: !r.take("=")}
	if ok = true; !t.anyValue {
		t.value, ok = r.quoted()
	}
	st.tests = append(st.tests, t)
	return ok && t.name != ""
}

// pivot is an element that is named by its attribute key. Its value is its text,
// or else the attribute called value.
type pivot struct {
	element    step
	key, value string
}

func parsePivots(texts []string) ([]pivot, error) {
	var pivots []pivot
	for _, text := range texts {
		r := reader(text)
		st, ok := r.step()
		p := pivot{element: st}
		if r.take("/") {
			ok, p.value = ok && r.take("@"), r.name()
			ok = ok && p.value != ""
		}
		if !ok || r != "" || st.isAttribute || len(st.tests) != 1 || !st.tests[0].anyValue {
			return nil, udx.Usagef("--pivot cannot be %q: expected an element and the attribute that names it, such as field[@name] or tag[@k]/@v", text)
		}
		p.key = st.tests[0].name
		pivots = append(pivots, p)
	}
	return pivots, nil
}

func (j *job) pivotFor(n *node) *pivot {
	for i := range j.pivots {
		if j.pivots[i].element.matchesName(n.name.Text) {
			return &j.pivots[i]
		}
	}
	return nil
}
