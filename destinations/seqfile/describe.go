package seqfile

import (
	"fmt"
	"net/url"
	"strings"

	idl "github.com/rowchute/rowchute/internal/format/thriftidl"
	"github.com/rowchute/rowchute/udx"
)

const structName = "Row"

// keywords are the names that Java or Thrift's compiler refuses for a field.
const keywords = " BEGIN END __CLASS__ __DIR__ __FILE__ __FUNCTION__ __LINE__ __METHOD__ __NAMESPACE__ abstract alias and args as assert " +
	"async begin binary bool boolean break byte case catch char class clone const continue cpp_include cpp_type declare def " +
	"default del delete do double dynamic elif else elseif elsif end enddeclare endfor endforeach endif endswitch endwhile " +
	"ensure enum except exception exec extends false final finally float for foreach from function global goto i16 i32 i64 i8 " +
	"if implements import in include inline instanceof int interface is lambda list long map module namespace native new next " +
	"nil not null oneway optional or package pass print private protected public raise redo register required rescue retry " +
	"return self senum service set short sizeof slist static strictfp string struct super switch synchronized then this throw " +
	"throws transient true try typedef undef union unless unsigned until use uuid var virtual void volatile when while with " +
	"xor xsd_all xsd_attrs xsd_nillable xsd_optional yield "

// describe returns the IDL of a record, whose field IDs count the columns from 1.
func describe(columns []udx.Column) string {
	members := make([]udx.Member, len(columns))
	for i, c := range columns {
		members[i] = udx.Member{Name: c.Name, Type: c.Type}
	}
	var d describer
	d.structure(structName, members)
	return d.String()
}

type describer struct {
	strings.Builder
	structs int
}

// structure declares a struct after the structs that it holds.
func (d *describer) structure(name string, members []udx.Member) {
	var fields strings.Builder
	taken := map[string]bool{}
	for i, m := range members {
		base := identifier(m.Name)
		field := base
		for n := 2; taken[strings.ToLower(field)]; n++ {
			field = fmt.Sprintf("%s_%d", base, n)
		}
		taken[strings.ToLower(field)] = true
		if field != m.Name {
			field += fmt.Sprintf(" (%s = %q)", idl.NameAnnotation, url.PathEscape(m.Name))
		}
		fmt.Fprintf(&fields, "  %d: optional %s %s\n", i+1, d.typeName(m.Type), field)
	}
	fmt.Fprintf(d, "struct %s {\n%s}\n", name, &fields)
}

func (d *describer) typeName(t udx.Type) string {
	switch t.Kind {
	case udx.Binary:
		return "binary"
	case udx.List:
		return "list<" + d.typeName(t.Members[0].Type) + ">"
	case udx.Map:
		return "map<" + d.typeName(t.Members[0].Type) + ", " + d.typeName(t.Members[1].Type) + ">"
	case udx.Struct:
		d.structs++
		name := fmt.Sprintf("%sPart%d", structName, d.structs)
		d.structure(name, t.Members)
		return name
	}
	return wireOf(&t).String()
}

// identifier keeps to the ASCII letters, digits and underscores that an IDL allows.
func identifier(name string) string {
	var id strings.Builder
	for i, r := range name {
		switch digit := r >= '0' && r <= '9'; {
		case digit && i == 0:
			fmt.Fprintf(&id, "_%c", r)
		case digit || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z':
			id.WriteRune(r)
		case r > '~':
			fmt.Fprintf(&id, "u%04x", r)
		default:
			id.WriteByte('_')
		}
	}
	if id.Len() == 0 || strings.Contains(keywords, " "+id.String()+" ") {
		id.WriteByte('_')
	}
	return id.String()
}
