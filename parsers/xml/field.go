package xml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

func splitName(name string) (prefix, local string) {
	if prefix, local, _ = strings.Cut(name, ":"); prefix == "" || local == "" {
		return "", name
	}
	return prefix, local
}

// resolve returns the namespace of a prefix at n. Fragments cut from larger
// documents often lack the binding, so an unbound prefix stands for itself.
func (n *node) resolve(prefix string) string {
	binding := "xmlns"
	if prefix != "" {
		binding += ":" + prefix
	}
	for ; n != nil && prefix != "xml"; n = n.parent {
		if namespace, ok := n.settings[binding]; ok {
			return namespace
		}
	}
	return prefix
}

func isSchemaInstance(namespace string) bool {
	return namespace == "http://www.w3.org/2001/XMLSchema-instance" || namespace == "xsi"
}

// pivotName returns the name that an attribute gives the element, if any.
func (n *node) pivotName() string {
	if n.pivot == nil {
		return ""
	}
	return n.settings[n.pivot.key]
}

// holder is the field that holds those of n's attributes and children.
func (n *node) holder() udx.FieldID {
	if n.isTop() {
		return 0
	}
	return n.field
}

// isTop reports whether paths start at n: a record, or the root around the records.
func (n *node) isTop() bool { return n.role == record || n.role == outside && n.depth == 1 }

// The functions below run in input order, as fields are declared.

func (j *job) elementField(n *node) (udx.Field, error) {
	path, stem, short := j.locate(n)
	field := udx.Field{Path: path, Separator: "/", Name: under(stem, "_", "text"), Group: stem}
	field.Short, field.ShortGroup = cmp.Or(short, "text"), short
	switch {
	case n.isTop():
		field.Path = "text()"
	case n.role == anchor:
		j.lineage.found |= n.wanted
	default:
		j.lineage.found |= n.wanted
		field.Parent = n.parent.holder()
		if n.pivotName() != "" && n.pivot.value == "" {
			field.Name = stem
		}
		if (n.role == outside || j.Document == anyRoot) && n.pivotName() == "" && n.depth <= maxSteps {
			field.AsRecord, field.Usual = anyRoot+"/"+n.localPath(2), n.local == item
		}
	}
	j.declareElement(&field, n)
	return j.finishField(n, field)
}

func (j *job) attributeField(n *node, name, namespace string) (udx.Field, error) {
	j.lineage.found |= j.lineage.wants(n, name)
	path, stem, short := j.locate(n)
	prefix, local := splitName(name)
	step, column := local, local
	if prefix != "" {
		step = "{" + namespace + "}" + local
		// An attribute with no prefix is in no namespace, so this one keeps its own.
		column = j.spell(namespace, prefix, local)
		if column == local && !j.DropPrefixes {
			column = prefix + "_" + local
		}
	}
	field := udx.Field{Parent: n.holder(), Path: under(path, "/", "@"+step), Name: under(stem, "_", "attr_"+column)}
	field.Short = under(short, "_", local)
	if n.pivotName() != "" && n.pivot.value == name {
		field.Name, field.Short = stem, short
	}
	field.Aliased, field.Incidental = prefix != "", prefix != "" && isSchemaInstance(namespace)
	if prefix == "" {
		namespace = "" // the default one is for elements alone
	}
	j.declareAttribute(&field, n, namespace, local)
	return j.finishField(n, field)
}

func (j *job) finishField(n *node, field udx.Field) (udx.Field, error) {
	if len(field.Path) > maxPathBytes {
		return field, &udx.DataError{Reason: fmt.Sprintf("the path %.60q… is over the limit of %d bytes", field.Path, maxPathBytes)}
	}
	field.Record, field.Guessed = j.Document, j.layout.Guessed
	if n != nil && n.role == outside {
		field.Part = udx.DocumentPart
	}
	for ; n != nil; n = n.parent {
		field.Aliased = field.Aliased || n.namespace != ""
		if n.role == record {
			field.Surroundings = cmp.Or(n.parent.localPath(1), n.local)
			break
		}
	}
	return field, nil
}

// localPath returns the local names of the elements from a depth down to n.
func (n *node) localPath(depth int) string {
	if n.depth <= depth {
		return n.local
	}
	return n.parent.localPath(depth) + "/" + n.local
}

// line returns the elements whose names make up n's path, outermost first.
func (n *node) line() (line []*node) {
	for ; !n.isTop(); n = n.parent {
		line = append(line, n)
		if n.role == anchor {
			break
		}
	}
	slices.Reverse(line)
	return line
}

// path returns an element's path. A step shows its namespace only where that differs
// from its parent's, so a document has the same paths with a default namespace as without.
func (n *node) path() string {
	var steps []string
	for _, n := range n.line() {
		step := n.local
		if n.role == anchor {
			step = "ancestor::" + step
		} else if n.namespace != n.parent.namespace {
			step = "{" + n.namespace + "}" + step
		}
		if pivoted := n.pivotName(); pivoted != "" {
			step = fmt.Sprintf("%s[@%s=%q]", step, n.pivot.key, pivoted)
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, "/")
}

// locate returns an element's path, and the stem of its columns' names with prefixes
// and without.
func (j *job) locate(n *node) (path, stem, short string) {
	var names, locals []string
	for _, n := range n.line() {
		names = append(names, cmp.Or(n.pivotName(), j.spell(n.namespace, n.prefix, n.local)))
		locals = append(locals, cmp.Or(n.pivotName(), n.local))
	}
	return n.path(), strings.Join(names, "_"), strings.Join(locals, "_")
}

// spell names an element or attribute with the first prefix that its namespace had.
func (j *job) spell(namespace, prefix, local string) string {
	if j.DropPrefixes {
		return local
	}
	if first, ok := j.prefixes[namespace]; ok {
		prefix = first
	} else if len(j.prefixes) < udx.MaxFields {
		j.prefixes[namespace] = prefix
	}
	return under(prefix, "_", local)
}

func under(parent, separator, child string) string {
	if parent == "" {
		return child
	}
	return parent + separator + child
}
