package structs

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/rowchute/rowchute/udx"
)

// codec spells and reads the values of one Go type, given their addresses.
type codec struct {
	udxType  udx.Type
	nullable bool
	// put appends the value, or returns errNull.
	put func(dst []byte, p unsafe.Pointer) ([]byte, error)
	// set is nil for a computed value.
	set func(p unsafe.Pointer, text []byte) error
}

var errNull = errors.New("NULL")

// member is a column or a struct's field. Its codec takes the address of the whole.
type member struct {
	codec
	name    string
	options options
}

type compiler struct {
	converters []Converter
	// open holds the types that are being compiled.
	open []reflect.Type
}

func (c *compiler) member(t reflect.Type, tag, defaultName string) (member, error) {
	name, opts, err := parseTag(tag)
	m := member{name: cmp.Or(name, defaultName), options: opts}
	if err == nil {
		m.codec, err = c.compile(t, opts, opts["convert"])
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", cmp.Or(m.name, tag), err)
	}
	return m, nil
}

func (c *compiler) members(t reflect.Type) ([]member, error) {
	var members []member
	for f := range t.Fields() {
		tag := f.Tag.Get("rowchute")
		switch {
		case tag == "-":
		case f.Anonymous && tag == "" && c.isPlainStruct(f.Type):
			inner, err := c.embedded(f.Type)
			if err != nil {
				return nil, err
			}
			for _, m := range inner {
				m.codec = shifted(m.codec, f.Offset)
				members = append(members, m)
			}
		case f.IsExported():
			m, err := c.member(f.Type, tag, f.Name)
			if err != nil {
				return nil, err
			}
			m.codec = shifted(m.codec, f.Offset)
			members = append(members, m)
		}
	}
	return members, nil
}

func (c *compiler) isPlainStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && !has[encoding.TextMarshaler](t) && !isSQLNull(t) && c.converter(t, "") == nil
}

func (c *compiler) embedded(t reflect.Type) ([]member, error) {
	if t.Kind() != reflect.Pointer {
		return c.members(t)
	}
	if err := c.enter(t); err != nil {
		return nil, err
	}
	defer c.leave()
	members, err := c.members(t.Elem())
	for i := range members {
		members[i].codec = pointerCodec(t, members[i].codec)
	}
	return members, err
}

func checkNames(members []member) error {
	if len(members) == 0 || len(members) > udx.MaxFields {
		return fmt.Errorf("it needs from 1 to %d exported fields or declared columns, or else a Converter", udx.MaxFields)
	}
	seen := map[string]bool{}
	for _, m := range members {
		name := udx.FoldName(m.name)
		if name == "" || seen[name] {
			return fmt.Errorf("the name %q is empty or taken: give each column a name of its own in its tag", m.name)
		}
		seen[name] = true
	}
	return nil
}

func (c *compiler) enter(t reflect.Type) error {
	if slices.Contains(c.open, t) {
		return fmt.Errorf(`%s contains itself; leave the field out with "-", or give it a Converter`, t)
	}
	c.open = append(c.open, t)
	return nil
}

func (c *compiler) leave() { c.open = c.open[:len(c.open)-1] }

func (c *compiler) converter(t reflect.Type, name string) *Converter {
	i := slices.IndexFunc(c.converters, func(v Converter) bool { return v.from == t && v.name == name })
	if i < 0 {
		return nil
	}
	return &c.converters[i]
}

// compile returns the codec of t. Convert names a converter that t, or else its
// elements, must go through.
func (c *compiler) compile(t reflect.Type, opts options, convert string) (codec, error) {
	converter := c.converter(t, convert)
	if converter != nil && converter.to == t {
		// The result must not go through the same converter again.
		inner, err := c.natural(t, opts, "")
		return converter.wrap(inner), err
	}
	if err := c.enter(t); err != nil {
		return codec{}, err
	}
	defer c.leave()
	if converter != nil {
		inner, err := c.compile(converter.to, opts, "")
		return converter.wrap(inner), err
	}
	return c.natural(t, opts, convert)
}

// natural returns the codec that t has when no converter takes it.
func (c *compiler) natural(t reflect.Type, opts options, convert string) (codec, error) {
	kind := t.Kind()
	isSequence := kind == reflect.Slice || kind == reflect.Array
	isBytes := isSequence && t.Elem() == reflect.TypeFor[byte]()
	switch {
	case kind == reflect.Pointer:
		inner, err := c.compile(t.Elem(), opts, convert)
		return pointerCodec(t, inner), err
	case isSQLNull(t):
		inner, err := c.compile(t.Field(0).Type, opts, convert)
		return sqlNullCodec(t, inner), err
	case has[encoding.TextMarshaler](t), isBytes:
	case isSequence:
		inner, err := c.compile(t.Elem(), opts, convert)
		return listCodec(t, inner), err
	case kind == reflect.Map:
		key, keyErr := c.compile(t.Key(), nil, "")
		if keyErr == nil && (key.nullable || key.udxType.Kind.IsJSON()) {
			keyErr = fmt.Errorf("%s cannot be a map's key; give it a Converter", t.Key())
		}
		value, err := c.compile(t.Elem(), opts, convert)
		return mapCodec(t, key, value), cmp.Or(keyErr, err)
	}
	if convert != "" {
		return codec{}, fmt.Errorf("no converter named %q takes %s", convert, t)
	}
	if kind == reflect.Struct && !has[encoding.TextMarshaler](t) && !t.ConvertibleTo(reflect.TypeFor[time.Time]()) {
		members, err := c.members(t)
		return structCodec(members), cmp.Or(err, checkNames(members))
	}
	scalar, err := scalarCodec(t, opts, isBytes)
	if err != nil {
		return codec{}, err
	}
	return scalar, checkOptions(t, scalar.udxType, opts)
}

func scalarCodec(t reflect.Type, opts options, isBytes bool) (codec, error) {
	isInteger := t.Kind() >= reflect.Int && t.Kind() <= reflect.Uint64
	var text codec
	switch {
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return timeCodec(opts), nil
	case t == reflect.TypeFor[big.Rat]():
		return decimalCodec(ratCodec(), opts, defaultScale), nil
	case t == reflect.TypeFor[big.Int]():
		return decimalCodec(marshalerCodec(t), opts, 0), nil
	case isInteger && (opts.has("number") || t == reflect.TypeFor[time.Duration]()):
		return integerCodec(t), nil
	case has[encoding.TextMarshaler](t):
		text = marshalerCodec(t)
	case isInteger && has[fmt.Stringer](t):
		text = stringerCodec(t)
	case isInteger:
		return integerCodec(t), nil
	case isBytes:
		return binaryCodec(t, opts), nil
	case t.Kind() == reflect.String:
		text = stringCodec()
	case t.Kind() == reflect.Bool:
		return booleanCodec(), nil
	case t.Kind() == reflect.Float32:
		return floatCodec[float32](opts), nil
	case t.Kind() == reflect.Float64:
		return floatCodec[float64](opts), nil
	default:
		return codec{}, fmt.Errorf(`%s has no column type; give it a Converter, or leave the field out with "-"`, t)
	}
	if opts.decimal() || t == reflect.TypeFor[Decimal]() {
		return decimalCodec(text, opts, defaultScale), nil
	}
	return textCodec(text, opts), nil
}

// checkOptions refuses the options that would otherwise be silently ignored.
func checkOptions(t reflect.Type, column udx.Type, opts options) error {
	kind := column.Kind
	for option, applies := range map[string]bool{
		"length":    kind == udx.Text || kind == udx.Binary,
		"decimal":   kind == udx.Decimal,
		"precision": kind == udx.Decimal,
		"scale":     kind == udx.Decimal || kind.HasFraction(),
		"date":      kind == udx.Date,
		"timestamp": kind == udx.Timestamp,
	} {
		if opts.has(option) && !applies {
			return fmt.Errorf("the option %s does not apply to %s", option, t)
		}
	}
	if kind == udx.Decimal && column.Scale > column.Precision {
		return fmt.Errorf("%s has more digits after the point than in all; set its scale", column)
	}
	return nil
}

// has reports whether a t that has an address implements the interface I.
func has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

func isSQLNull(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && t.NumField() == 2 && t.Field(1).Name == "Valid"
}
