package xsd

import (
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// unbounded is the size of a value that no facet limits.
const unbounded = 1 << 30

// valueType is a simple type, with the facets that matter to a column.
type valueType struct {
	// kind is Unknown for a type that allows anything. Every time is of the zoned kind.
	kind udx.Kind
	zone zoneRule
	// whole and scale are a number's most digits before and after its point.
	whole, scale int
	// chars bounds text. Measurable is set if a facet counts the characters as they are
	// written, and not items, bytes, or what is left once white space is collapsed.
	chars      int
	measurable bool
}

type zoneRule uint8

const (
	zoneOptional zoneRule = iota
	zoneRequired
	zoneProhibited
)

var plainText = valueType{kind: udx.Text, chars: unbounded}

var builtIns = func() map[string]valueType {
	types := map[string]valueType{
		"decimal":       {kind: udx.Decimal, whole: unbounded, scale: unbounded},
		"unsignedLong":  {kind: udx.Decimal, whole: 20},
		"boolean":       {kind: udx.Boolean},
		"date":          {kind: udx.Date},
		"time":          {kind: udx.TimeTZ},
		"dateTime":      {kind: udx.TimestampTZ},
		"dateTimeStamp": {kind: udx.TimestampTZ, zone: zoneRequired},
	}
	for _, group := range []struct {
		valueType
		names string
	}{
		{valueType{}, "anyType anySimpleType anyAtomicType error"},
		{valueType{kind: udx.Float}, "float double"},
		{valueType{kind: udx.Integer, whole: unbounded}, "integer long " +
			"positiveInteger nonPositiveInteger negativeInteger nonNegativeInteger"},
		{valueType{kind: udx.Integer, whole: 10}, "int short byte unsignedInt unsignedShort unsignedByte"},
		{valueType{kind: udx.Text, chars: unbounded, measurable: true}, "string normalizedString " +
			"language Name NCName NMTOKEN ID IDREF ENTITY"},
		{plainText, "token anyURI QName NOTATION NMTOKENS IDREFS ENTITIES hexBinary base64Binary " +
			"duration dayTimeDuration yearMonthDuration gYear gYearMonth gMonth gMonthDay gDay"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			types[name] = group.valueType
		}
	}
	return types
}()

// valueOf returns the type of the text that a type allows, if it allows any.
func (s *schema) valueOf(t typeRef) (v valueType, hasText bool) {
	n := t.definition
	if n == nil {
		return builtIns[t.builtIn], true
	}
	if n.tag == "complexType" && n.child("simpleContent") == nil {
		isMixed := func(n *node) bool {
			return n != nil && (n.attributes["mixed"] == "true" || n.attributes["mixed"] == "1")
		}
		return plainText, isMixed(n) || isMixed(n.child("complexContent"))
	}
	if v, known := s.values[n]; known {
		return v, true
	}
	s.values[n] = valueType{} // for a definition that leads back to itself
	s.values[n] = s.simpleValue(n)
	return s.values[n], true
}

func (s *schema) simpleValue(definition *node) valueType {
	if from := derivation(definition); from != nil {
		base := typeRef{definition: from.child("simpleType")}
		if base.definition == nil {
			base = s.typeIn(from, "base")
		}
		v, _ := s.valueOf(base)
		return v.restricted(from.children)
	}
	union := definition.child("union")
	if union == nil { // a list
		return plainText
	}
	var members []valueType
	for _, name := range union.references("memberTypes") {
		v, _ := s.valueOf(s.named(name))
		members = append(members, v)
	}
	for _, n := range union.children {
		v, _ := s.valueOf(typeRef{definition: n})
		members = append(members, v)
	}
	return widest(members)
}

func (v valueType) restricted(facets []*node) valueType {
	for _, facet := range facets {
		written := facet.attributes["value"]
		size, err := strconv.Atoi(written)
		if err != nil || size < 0 {
			size = unbounded
		}
		switch facet.tag {
		case "totalDigits": // which may all lie on either side of the point
			v.whole, v.scale = min(v.whole, size), min(v.scale, size)
		case "fractionDigits":
			v.scale = min(v.scale, size)
		case "length", "maxLength":
			v.chars = min(v.chars, size)
		case "whiteSpace":
			v.measurable = v.measurable && written != "collapse"
		case "explicitTimezone":
			v.zone = map[string]zoneRule{"required": zoneRequired, "prohibited": zoneProhibited}[written]
		}
	}
	return v
}

// widest returns the type that holds the values of all the others.
func widest(types []valueType) (v valueType) {
	isExact := func(v valueType) bool { return v.kind == udx.Integer || v.kind == udx.Decimal }
	for i, other := range types {
		switch {
		case other.kind == udx.Unknown:
			return valueType{}
		case i == 0:
			v = other
		case v.kind == other.kind, isExact(v) && isExact(other):
			v.kind, v.whole, v.scale = max(v.kind, other.kind), max(v.whole, other.whole), max(v.scale, other.scale)
			v.chars, v.measurable = max(v.chars, other.chars), v.measurable && other.measurable
			if v.zone != other.zone {
				v.zone = zoneOptional
			}
		case isExact(v) && other.kind == udx.Float, v.kind == udx.Float && isExact(other):
			v = builtIns["decimal"] // a float would round the other's values
		case min(v.kind, other.kind) == udx.Date && max(v.kind, other.kind) == udx.TimestampTZ:
			return valueType{} // whether these share a type depends on their zones
		default:
			v = plainText
		}
	}
	return v
}

// The digits that a 64-bit integer always holds, and that a database's decimal may have.
const integerDigits, decimalDigits = 18, 1000

// declare returns the column's type for values of several types.
func declare(types []valueType) (d Declaration) {
	v := widest(types)
	d.Type.Kind = v.kind
	switch v.kind {
	case udx.Text:
		if v.measurable && v.chars < unbounded {
			d.Type.Chars = v.chars
		}
	case udx.Integer, udx.Decimal:
		d.Type, d.Read = v.number(), readNumber
		if v.scale == 0 {
			d.Read = readInteger
		}
	case udx.Float:
		d.Read = readFloat
	case udx.Boolean:
		d.Read = readBoolean
	case udx.Date:
		d.Read = readDate
	case udx.TimeTZ, udx.TimestampTZ:
		d.Read, d.ZoneOptional = readTime, v.zone == zoneOptional
		if v.zone == zoneProhibited {
			d.Type.Kind-- // each zoned kind follows its plain one
		}
	}
	return d
}

// number takes an integer of no stated size for one of 64 bits, as nearly all are. The
// planner knows what to do with a larger one.
func (v valueType) number() udx.Type {
	switch {
	case v.scale == 0 && v.whole <= integerDigits, v.kind == udx.Integer && v.whole == unbounded:
		return udx.Type{Kind: udx.Integer}
	case v.whole+v.scale <= decimalDigits:
		return udx.Type{Kind: udx.Decimal, Precision: v.whole + v.scale, Scale: v.scale}
	}
	return udx.Type{Kind: udx.Decimal, Scale: udx.AnyScale}
}
