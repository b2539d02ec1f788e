package thriftidl

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cloudwego/thriftgo/parser"

	"github.com/rowchute/rowchute/internal/format/charset"
	"github.com/rowchute/rowchute/internal/format/value"
)

// maxHops ends a chain of typedefs or constants that leads back to itself.
const maxHops = 64

// Load returns a struct of the file at path, or of a file that it includes, as in
// "shared.Address". The name may be empty if the file has one struct. If allow
// is not nil, it is asked before each include is opened.
func Load(path, name string, allow func(path string) error) (*Type, error) {
	file, err := load(path, allow, map[string]*parser.Thrift{})
	if err != nil {
		return nil, err
	}
	return find(file, name)
}

// Parse is Load for a text whose includes, if any, are not opened.
func Parse(text, name string) (*Type, error) {
	file, err := parse("the IDL", text)
	if err != nil {
		return nil, err
	}
	return find(file, name)
}

func load(path string, allow func(string) error, loaded map[string]*parser.Thrift) (*parser.Thrift, error) {
	if file := loaded[path]; file != nil {
		return file, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := parse(path, string(charset.Head(text)))
	if err != nil {
		return nil, err
	}
	loaded[path] = file
	for _, include := range file.Includes {
		if filepath.Ext(include.Path) != ".thrift" {
			return nil, fmt.Errorf("%s includes %q, whose name does not end in .thrift", path, include.Path)
		}
		included := filepath.Join(filepath.Dir(path), include.Path)
		if allow != nil {
			err = allow(included)
		}
		if err == nil {
			include.Reference, err = load(included, allow, loaded)
		}
		if err != nil {
			return nil, fmt.Errorf("an include of %s: %w", path, err)
		}
	}
	return file, nil
}

func parse(path, text string) (file *parser.Thrift, err error) {
	defer func() {
		if recover() != nil { // the parser indexes some malformed trees blindly
			err = fmt.Errorf("%s is not valid Thrift IDL", path)
		}
	}()
	if tooDeep(text) {
		return nil, fmt.Errorf("%s has over %d brackets open at once", path, maxBrackets)
	}
	if file, err = parser.ParseString(path, text); err != nil {
		// The parser's own message names its grammar's rules and quotes the file.
		if line := regexp.MustCompile(`- (line \d+)`).FindStringSubmatch(err.Error()); line != nil {
			path += ", near " + line[1] + ","
		}
		return nil, fmt.Errorf("%s is not valid Thrift IDL", path)
	}
	return file, renumber(file, text)
}

// maxBrackets bounds the parser's recursion, with room for stray ones in comments.
const maxBrackets = 1000

func tooDeep(text string) bool {
	for _, pair := range []string{"<>", "[]", "{}"} {
		open := 0
		for _, c := range []byte(text) {
			if c == pair[1] && open > 0 {
				open--
			} else if c == pair[0] {
				open++
				if open > maxBrackets {
					return true
				}
			}
		}
	}
	return false
}

// renumber gives fields that have no ID those that Apache Thrift does: -1, -2 and
// so on. The parser counts upwards and keeps no trace of it, so such fields are
// found by parsing a copy in which every written ID is the same.
func renumber(file *parser.Thrift, text string) error {
	const written = 100000
	marked, err := parser.ParseString("", regexp.MustCompile(`\b\d+\s*:`).ReplaceAllString(text, strconv.Itoa(written)+":"))
	if err != nil {
		return err
	}
	structs := file.GetStructLikes()
	for i, s := range marked.GetStructLikes() {
		next := int32(-1)
		for j, f := range s.Fields {
			if f.ID != written && f.ID != -written {
				structs[i].Fields[j].ID = next
				next--
			}
		}
	}
	return nil
}

func find(file *parser.Thrift, name string) (*Type, error) {
	var names []string
	for _, s := range file.GetStructLikes() {
		names = append(names, s.Name)
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	t, err := resolver{}.named(file, name, 0)
	if unknown, ok := errors.AsType[unknownType](err); ok && string(unknown) == name || err == nil && t.Wire != Struct {
		return nil, fmt.Errorf("--struct must name one of the structs in %s: %s", file.Filename, strings.Join(names, ", "))
	}
	return t, err
}

type unknownType string

func (u unknownType) Error() string { return fmt.Sprintf("the type %q is not declared", string(u)) }

// scope follows a name such as shared.Address into the file that declares it.
func scope(file *parser.Thrift, name string) (*parser.Thrift, string) {
	for _, include := range file.Includes {
		prefix := strings.TrimSuffix(filepath.Base(include.Path), ".thrift") + "."
		if rest, ok := strings.CutPrefix(name, prefix); ok && include.Reference != nil {
			return include.Reference, rest
		}
	}
	return file, name
}

// resolver holds the structs, enums and typedefs that are resolved, or on their way.
type resolver map[any]*Type

func (r resolver) resolve(file *parser.Thrift, t *parser.Type, hops int) (*Type, error) {
	if hops > maxHops {
		return nil, fmt.Errorf("the type %q is defined by itself, or nested more than %d deep", t.Name, maxHops)
	}
	switch t.Name {
	case "byte":
		return &Type{Wire: Byte}, nil
	case "binary":
		return &Type{Wire: String, Binary: true}, nil
	}
	i := slices.Index(wireNames[:], t.Name)
	resolved := &Type{Wire: Wire(i)}
	container := resolved.Wire == Map || resolved.Wire == Set || resolved.Wire == List
	if i <= 0 || resolved.Wire == Struct || container && t.ValueType == nil {
		return r.named(file, t.Name, hops)
	}
	var err error
	if resolved.Wire == Map {
		resolved.Key, err = r.resolve(file, t.KeyType, hops+1)
	}
	if container && err == nil {
		resolved.Item, err = r.resolve(file, t.ValueType, hops+1)
	}
	return resolved, err
}

func (r resolver) named(file *parser.Thrift, fullName string, hops int) (_ *Type, err error) {
	file, name := scope(file, fullName)
	if typedef, ok := file.GetTypedef(name); ok {
		if r[typedef] == nil {
			r[typedef], err = r.resolve(file, typedef.Type, hops+1)
		}
		return r[typedef], err
	}
	if enum, ok := file.GetEnum(name); ok {
		if r[enum] == nil {
			r[enum] = &Type{Wire: I32, Enum: map[int64]string{}}
			for _, v := range slices.Backward(enum.Values) {
				r[enum].Enum[v.Value] = v.Name
			}
		}
		return r[enum], nil
	}
	for _, s := range file.GetStructLikes() {
		if s.Name == name {
			return r.structure(file, s)
		}
	}
	return nil, unknownType(fullName)
}

func (r resolver) structure(file *parser.Thrift, s *parser.StructLike) (*Type, error) {
	if r[s] != nil {
		return r[s], nil
	}
	t := &Type{Wire: Struct}
	r[s] = t
	ids, names := map[int32]bool{}, map[string]bool{}
	for _, f := range s.Fields {
		for _, escaped := range f.Annotations.Get(NameAnnotation) {
			if name, err := url.PathUnescape(escaped); err == nil && name != "" && utf8.ValidString(name) {
				f.Name = name
			}
		}
		if f.ID != int32(int16(f.ID)) {
			return nil, fmt.Errorf("%s.%s has an ID of over 16 bits", s.Name, f.Name)
		}
		if ids[f.ID] || names[f.Name] {
			return nil, fmt.Errorf("%s.%s has the ID or the name of another field", s.Name, f.Name)
		}
		ids[f.ID], names[f.Name] = true, true
		union := s.Category == "union"
		field := Field{ID: int(f.ID), Name: f.Name, Required: f.Requiredness.IsRequired() && !union}
		var err error
		if field.Type, err = r.resolve(file, f.Type, 0); err == nil && f.Default != nil && field.Type.Wire <= String && !union {
			field.Default, err = constant(file, f.Default.TypedValue, field.Type, 0)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", s.Name, f.Name, err)
		}
		t.Fields = append(t.Fields, field)
	}
	return t, nil
}

// constant spells a scalar's default.
func constant(file *parser.Thrift, c *parser.ConstTypedValue, t *Type, hops int) ([]byte, error) {
	switch {
	case c.Literal != nil && t.Wire == String:
		text := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\'`, `'`).Replace(*c.Literal)
		return append([]byte{}, text...), nil
	case c.Double != nil && t.Wire == Double:
		return value.AppendFloat(nil, *c.Double, 64), nil
	case c.Int != nil && t.Wire == Bool:
		return strconv.AppendBool(nil, *c.Int != 0), nil
	case c.Int != nil && t.Wire != String:
		return t.AppendInteger(nil, *c.Int), nil
	case c.Identifier != nil && hops < maxHops:
		file, name := scope(file, *c.Identifier)
		if t.Wire == Bool && (name == "true" || name == "false") {
			return []byte(name), nil
		}
		if named, ok := file.GetConstant(name); ok {
			return constant(file, named.Value.TypedValue, t, hops+1)
		}
		enumName, member, _ := strings.Cut(name, ".")
		if enum, ok := file.GetEnum(enumName); ok {
			if i := slices.IndexFunc(enum.Values, func(v *parser.EnumValue) bool { return v.Name == member }); i >= 0 {
				return constant(file, &parser.ConstTypedValue{Int: &enum.Values[i].Value}, t, hops+1)
			}
		}
	}
	return nil, errors.New("its default is no value of its type")
}

// AppendInteger spells an integer: by its name, if the type is an enum that has one.
func (t *Type) AppendInteger(dst []byte, n int64) []byte {
	if t.Enum != nil {
		if name, ok := t.Enum[n]; ok {
			return append(dst, name...)
		}
	}
	return strconv.AppendInt(dst, n, 10)
}
