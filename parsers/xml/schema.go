package xml

import (
	"slices"
	"strings"

	"github.com/rowchute/rowchute/parsers/xml/internal/xsd"
	"github.com/rowchute/rowchute/udx"
)

// Confine keeps the schemas' imports and includes to the paths that the guard allows.
func (p *Parser) Confine(guard udx.Guard) { p.allowSchema = guard.Path }

// loadSchemas reads the schemas once, since a queue's job opens its parser for every batch.
func (p *Parser) loadSchemas(out udx.Sink) error {
	if len(p.Schemas) == 0 {
		return nil
	}
	if p.schemas == nil {
		var err error
		if p.schemas, err = xsd.Load(p.Schemas, p.allowSchema); err != nil {
			return udx.Usagef("--schema: %v", err)
		}
	}
	if unread := p.schemas.Unread; len(unread) > 0 {
		const advice = "; save a copy beside the schema that names it, or its types are inferred"
		out.Note("schemas not read", strings.Join(unread, ", ")+advice)
	}
	return nil
}

// names returns the names of the elements from the root of the document down to n.
func (n *node) names() (path []xsd.Name) {
	for ; n.depth > 0; n = n.parent {
		path = append(path, xsd.Name{Space: n.namespace, Local: n.local})
	}
	slices.Reverse(path)
	return path
}

// declareElement gives an element's field what the schemas say of it.
func (j *job) declareElement(field *udx.Field, n *node) {
	if j.schemas == nil {
		return
	}
	d := j.schemas.Element(n.names())
	// A record has one of itself and of each ancestor, and a pivot one of each name.
	field.Repeats = d.Repeats && !n.isTop() && n.role != anchor && n.pivotName() == ""
	declareType(field, n, d)
}

func (j *job) declareAttribute(field *udx.Field, n *node, namespace, local string) {
	if j.schemas != nil {
		declareType(field, n, j.schemas.Attribute(n.names(), xsd.Name{Space: namespace, Local: local}))
	}
}

// declareType leaves a pivot's values to inference: the schema has one type for them all,
// which is text.
func declareType(field *udx.Field, n *node, d xsd.Declaration) {
	if d.Type.Kind != udx.Unknown && n.pivotName() == "" {
		field.Type, field.Read, field.ZoneOptional, field.Declared = d.Type, d.Read, d.ZoneOptional, true
	}
}
