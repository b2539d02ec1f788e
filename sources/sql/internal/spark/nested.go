package spark

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/format/rowtext"
	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

// sparkType is a type with its members, which have their names.
//
// Spark's own JSON cuts timestamps to milliseconds and garbles a map's keys. So the
// server is asked for a portable form, in which every scalar is a string and every
// map a list of pairs, and that is respelled here.
type sparkType struct {
	dbms.Column
	members []*sparkType
}

// parseType reads the type that starts text, or returns nil.
func parseType(text string) (t *sparkType, rest string) {
	word, rest, _ := strings.Cut(text, "<")
	kind := map[string]udx.Kind{"array": udx.List, "map": udx.Map, "struct": udx.Struct}[word]
	if kind == udx.Unknown {
		end := strings.IndexAny(text+",", ",>(")
		if end < len(text) && text[end] == '(' {
			end = strings.IndexByte(text, ')') + 1
		}
		if end == 0 || strings.Contains(text[:end], ":") {
			return nil, ""
		}
		return &sparkType{Column: scalar(text[:end])}, text[end:]
	}
	t = &sparkType{Column: dbms.Of(kind), members: []*sparkType{}}
	for !strings.HasPrefix(rest, ">") {
		var name string
		if kind == udx.Struct {
			// Names are not quoted, so one that has a colon makes the type unreadable.
			name, rest, _ = strings.Cut(rest, ":")
		}
		var member *sparkType
		member, rest = parseType(rest)
		if member == nil {
			return nil, ""
		}
		member.Name, rest = name, strings.TrimPrefix(rest, ",")
		t.members = append(t.members, member)
		t.Type.Members = append(t.Type.Members, udx.Member{Name: name, Type: member.Type})
	}
	if kind == udx.List && len(t.members) != 1 || kind == udx.Map && len(t.members) != 2 {
		return nil, ""
	}
	return t, rest[1:]
}

func (t *sparkType) inHex() bool { return t.Type.Kind == udx.Text || t.Type.Kind == udx.Binary }

// portable returns the expression for a value's portable form.
func (t *sparkType) portable(v string, depth int) string {
	item := fmt.Sprint("rowchute_", depth)
	switch t.Type.Kind {
	case udx.List:
		return fmt.Sprintf("transform(%s, %s -> %s)", v, item, t.members[0].portable(item, depth+1))
	case udx.Map:
		return fmt.Sprintf("transform(map_entries(%s), %s -> struct(%s, %s))", v, item,
			t.members[0].portable(item+".key", depth+1), t.members[1].portable(item+".value", depth+1))
	case udx.Struct:
		fields := make([]string, len(t.members))
		for i, m := range t.members {
			fields[i] = m.portable(v+"."+dbms.Backquote(m.Name), depth)
		}
		return fmt.Sprintf("IF(%s IS NULL, NULL, struct(%s))", v, strings.Join(fields, ", "))
	}
	if t.Select != nil {
		v = t.Select(v)
	}
	if t.inHex() {
		return "hex(" + v + ")"
	}
	return "CAST(" + v + " AS STRING)"
}

func (t *sparkType) spell(dst, v []byte) ([]byte, bool) {
	r := respeller{tokens: json.NewDecoder(bytes.NewReader(v)), out: dst, ok: true}
	r.value(t)
	return r.out, r.ok
}

// respeller turns the portable form into JSON.
type respeller struct {
	tokens *json.Decoder
	out    []byte
	ok     bool
}

func (r *respeller) next() json.Token {
	token, err := r.tokens.Token()
	r.ok = r.ok && err == nil
	return token
}

// field reads a member of a portable struct, whose own name means nothing.
func (r *respeller) field(t *sparkType) {
	r.next()
	r.value(t)
}

func (r *respeller) value(t *sparkType) {
	token := r.next()
	if token == nil {
		r.out = append(r.out, "null"...)
		return
	}
	if text, isScalar := token.(string); isScalar {
		r.scalar(t, text)
		return
	}
	brackets := "{}"
	if t.Type.Kind == udx.List {
		brackets = "[]"
	}
	r.out = append(r.out, brackets[0])
	for i := 0; r.ok && r.tokens.More(); i++ {
		if i > 0 {
			r.out = append(r.out, ',')
		}
		switch {
		case t.Type.Kind == udx.List:
			r.value(t.members[0])
		case t.Type.Kind == udx.Map:
			r.entry(t.members[0], t.members[1])
		case i < len(t.members):
			r.out = append(rowtext.AppendJSONString(r.out, []byte(t.members[i].Name)), ':')
			r.field(t.members[i])
		default:
			r.ok = false
		}
	}
	r.next()
	r.out = append(r.out, brackets[1])
}

// entry reads a pair. A key that is not a string becomes the string of its JSON.
func (r *respeller) entry(key, value *sparkType) {
	r.next()
	start := len(r.out)
	r.field(key)
	if r.out[start] != '"' {
		r.out = rowtext.AppendJSONString(r.out[:start], bytes.Clone(r.out[start:]))
	}
	r.out = append(r.out, ':')
	r.field(value)
	r.next()
}

func (r *respeller) scalar(t *sparkType, text string) {
	start, ok := len(r.out), true
	switch {
	case t.inHex():
		r.out, ok = dbms.Hex(r.out, []byte(text))
		ok = ok && (t.Type.Kind == udx.Binary || utf8.Valid(r.out[start:]))
	case t.Type.Kind == udx.Float:
		bits := cmp.Or(t.Type.Bits, 64)
		f, err := strconv.ParseFloat(text, bits)
		r.out, ok = value.AppendFloat(r.out, f, bits), err == nil
	default:
		r.out = append(r.out, text...)
	}
	var spelled bool
	r.out, spelled = dbms.RespellAsJSON(r.out, start, &t.Column)
	r.ok = r.ok && ok && spelled
}
