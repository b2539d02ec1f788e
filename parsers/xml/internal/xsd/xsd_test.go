package xsd

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// schemaIn wraps definitions in a schema whose default namespace is its target.
func schemaIn(namespace, definitions string) string {
	return fmt.Sprintf(`<xs:schema xmlns:xs="%s" xmlns="%s" targetNamespace="%[2]s" xmlns:c="common" elementFormDefault="qualified">%s</xs:schema>`,
		xsdSpace, namespace, definitions)
}

// rootOf declares the element root, of a type with the given content.
func rootOf(content string) string {
	return `<xs:element name="root"><xs:complexType>` + content + `</xs:complexType></xs:element>`
}

// write saves files, given as a name and then its content, and returns their folder.
func write(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, paths ...string) *Set {
	t.Helper()
	set, err := Load(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func single(t *testing.T, definitions string) *Set {
	t.Helper()
	return load(t, write(t, "main.xsd", schemaIn("v1", definitions)))
}

// lookUp takes a path below root such as a/common:b/@c. A step with no namespace has its parent's.
func lookUp(set *Set, namespace, path string) Declaration {
	names := []Name{{namespace, "root"}}
	for step := range strings.SplitSeq(path, "/") {
		if attribute, ok := strings.CutPrefix(step, "@"); ok {
			return set.Attribute(names, Name{Local: attribute})
		}
		if space, local, ok := strings.Cut(step, ":"); ok {
			namespace, step = space, local
		}
		names = append(names, Name{namespace, step})
	}
	return set.Element(names)
}

// expect checks the type of each path, which has a star after it if the element repeats.
func expect(t *testing.T, set *Set, namespace string, want map[string]string) {
	t.Helper()
	for path, want := range want {
		d := lookUp(set, namespace, path)
		got := strings.TrimSuffix(d.Type.String(), "(0)")
		if d.ZoneOptional {
			got += "?"
		}
		if d.Repeats {
			got += "*"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTypes(t *testing.T) {
	restrict := func(base, facets string) string {
		for facet := range strings.FieldsSeq(facets) {
			name, value, _ := strings.Cut(facet, "=")
			facets = strings.Replace(facets, facet, fmt.Sprintf(`<xs:%s value="%s"/>`, name, value), 1)
		}
		return `<xs:restriction base="` + base + `">` + facets + `</xs:restriction>`
	}
	for definition, want := range map[string]string{
		restrict("xs:string", ""):                                 "text",
		restrict("xs:string", "maxLength=35"):                     "text(35)",
		restrict("xs:string", "maxLength=35 whiteSpace=collapse"): "text",
		restrict("xs:token", "maxLength=35"):                      "text",
		restrict("xs:base64Binary", "maxLength=35"):               "text",
		restrict("xs:gYear", ""):                                  "text",
		restrict("xs:decimal", ""):                                "decimal",
		restrict("xs:decimal", "fractionDigits=2"):                "decimal",
		restrict("xs:decimal", "totalDigits=4"):                   "decimal(8,4)",
		restrict("Amount", ""):                                    "decimal(23,5)",
		restrict("Amount", "totalDigits=3"):                       "decimal(6,3)",
		restrict("Amount", "fractionDigits=0"):                    "integer",
		restrict("xs:positiveInteger", ""):                        "integer",
		restrict("xs:integer", "totalDigits=19"):                  "decimal(19,0)",
		restrict("xs:unsignedLong", ""):                           "decimal(20,0)",
		restrict("xs:double", ""):                                 "float",
		restrict("xs:boolean", ""):                                "boolean",
		restrict("xs:date", ""):                                   "date",
		restrict("xs:time", ""):                                   "timetz?",
		restrict("xs:dateTime", ""):                               "timestamptz?",
		restrict("xs:dateTimeStamp", ""):                          "timestamptz",
		restrict("xs:dateTime", "explicitTimezone=prohibited"):    "timestamp",
		restrict("xs:anySimpleType", ""):                          "unknown",
		restrict("Loop", ""):                                      "unknown",

		`<xs:list itemType="xs:int"/>`:                  "text",
		`<xs:union memberTypes="xs:int Amount"/>`:       "decimal(23,5)",
		`<xs:union memberTypes="xs:date xs:dateTime"/>`: "unknown",
		`<xs:union memberTypes="xs:int"><xs:simpleType>` + restrict("xs:string", "enumeration=none") + `</xs:simpleType></xs:union>`: "text",
	} {
		set := single(t, `<xs:simpleType name="Amount">`+restrict("xs:decimal", "totalDigits=18 fractionDigits=5")+`</xs:simpleType>`+
			`<xs:simpleType name="Loop">`+restrict("Loop", "")+`</xs:simpleType>`+
			rootOf(`<xs:all><xs:element name="a" nillable="true"><xs:simpleType>`+definition+`</xs:simpleType></xs:element></xs:all>`))
		t.Run(definition, func(t *testing.T) { expect(t, set, "v1", map[string]string{"a": want}) })
	}
}

func TestContentModels(t *testing.T) {
	set := single(t, `
<xs:complexType name="Money"><xs:simpleContent><xs:extension base="xs:decimal">
  <xs:attribute name="rate" type="xs:double"/><xs:attributeGroup ref="Audit"/></xs:extension></xs:simpleContent></xs:complexType>
<xs:complexType name="Cents"><xs:simpleContent><xs:restriction base="Money">
  <xs:totalDigits value="9"/><xs:fractionDigits value="2"/></xs:restriction></xs:simpleContent></xs:complexType>
<xs:attributeGroup name="Audit"><xs:attribute name="on" type="xs:date"/></xs:attributeGroup>
<xs:complexType name="Party"><xs:sequence><xs:element name="id" type="xs:int" maxOccurs="3"/>
  <xs:element name="agent" type="Party"/></xs:sequence><xs:attribute name="active" type="xs:boolean"/></xs:complexType>
<xs:complexType name="Person"><xs:complexContent><xs:extension base="Party">
  <xs:sequence><xs:element name="born" type="xs:date"/></xs:sequence></xs:extension></xs:complexContent></xs:complexType>
<xs:complexType name="Sole"><xs:complexContent><xs:restriction base="Party">
  <xs:sequence><xs:element name="id" type="xs:int"/></xs:sequence></xs:restriction></xs:complexContent></xs:complexType>
<xs:element name="product" type="Party" abstract="true"/>
<xs:element name="swap" substitutionGroup="product"/>
<xs:element name="basisSwap" type="Person" substitutionGroup="swap"/>
<xs:element name="total" type="Cents"/>
<xs:group name="Pair"><xs:sequence><xs:element name="key" type="xs:string"/></xs:sequence></xs:group>`+rootOf(`<xs:sequence>
  <xs:annotation><xs:documentation><xs:element name="noted" type="xs:int"/></xs:documentation></xs:annotation>
  <xs:element ref="total"/><xs:element name="party" type="Party"/><xs:element name="sole" type="Sole"/>
  <xs:element name="person" type="Person"/><xs:element ref="product" maxOccurs="unbounded"/>
  <xs:group ref="Pair" maxOccurs="2"/><xs:element name="never" type="xs:int" maxOccurs="0"/>
  <xs:choice><xs:element name="either" type="xs:int"/><xs:sequence><xs:element name="either" type="xs:int"/></xs:sequence></xs:choice>
  <xs:element name="twice" type="xs:int"/><xs:element name="twice" type="xs:int"/>
  <xs:element name="local" type="xs:int" form="unqualified"/><xs:element name="free"/>
  <xs:element name="prose"><xs:complexType mixed="true"><xs:sequence><xs:any processContents="skip"/></xs:sequence></xs:complexType></xs:element>
  <xs:element name="more"><xs:complexType><xs:sequence><xs:any maxOccurs="unbounded"/></xs:sequence></xs:complexType></xs:element>
</xs:sequence>`))
	expect(t, set, "v1", map[string]string{
		"total": "decimal(11,2)", "total/@rate": "float", "total/@on": "date", "total/@other": "unknown",
		"party": "unknown", "party/id": "integer*", "party/agent/agent/agent/id": "integer*", "party/@active": "boolean",
		"person/id": "integer*", "person/born": "date", "party/born": "date", // by xsi:type
		"sole/id": "integer", "sole/agent/id": "unknown", "sole/@active": "boolean",
		"swap": "unknown*", "swap/id": "integer*", "basisSwap": "unknown*", "basisSwap/born": "date",
		"key": "text*", "never": "unknown", "either": "integer", "twice": "integer*", "noted": "unknown",
		":local": "integer", "local": "unknown", "free": "unknown", "free/total": "decimal(11,2)",
		"prose": "text", "prose/total": "unknown", "more/total": "decimal(11,2)*", "more/other": "unknown",
		"party/total": "unknown", "other:total": "unknown",
	})
	inEnvelope := []Name{{"soap", "Envelope"}, {"soap", "Body"}, {"v1", "root"}, {"v1", "either"}}
	if got := set.Element(inEnvelope).Type.Kind; got != udx.Integer {
		t.Errorf("inside an envelope, got %s", got)
	}
}

func TestVersionsGiveOneAnswerInAnyOrder(t *testing.T) {
	dir := write(t,
		"1.xsd", schemaIn("v1", rootOf(`<xs:sequence><xs:element name="qty" type="xs:int"/><xs:element name="code" type="xs:int"/>
			<xs:element name="status" type="xs:string"/><xs:element name="old" type="xs:date"/></xs:sequence>`)),
		"2.xsd", schemaIn("v2", rootOf(`<xs:sequence><xs:element name="qty" type="xs:decimal" maxOccurs="2"/><xs:element name="code" type="xs:ID"/>
			<xs:element name="status"><xs:complexType><xs:all><xs:element name="ok" type="xs:boolean"/></xs:all></xs:complexType></xs:element></xs:sequence>`)))
	first, second := filepath.Join(dir, "1.xsd"), filepath.Join(dir, "2.xsd")
	for _, set := range []*Set{load(t, first, second), load(t, second, first), load(t, dir)} {
		for _, namespace := range []string{"v1", "v2", "v3", ""} {
			expect(t, set, namespace, map[string]string{"qty": "decimal*", "code": "text", "status": "text", "status/ok": "boolean", "old": "date"})
		}
	}
}

func TestImportsAndIncludes(t *testing.T) {
	const chameleon = "\xef\xbb\xbf<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE schema [<!ENTITY int 'xs:int'>]>" +
		`<xs:schema xmlns:xs="` + xsdSpace + `"><xs:simpleType name="Count"><xs:restriction base="Small"/></xs:simpleType>
		<xs:simpleType name="Small"><xs:restriction base="&int;"/></xs:simpleType></xs:schema>`
	dir := write(t,
		"xsd/main/order.xsd", schemaIn("v1", `<xs:import namespace="common" schemaLocation="..\common/basic%20parts.xsd"/>
			<xs:include schemaLocation="http://example.invalid/schemas/count.xsd"/><xs:import namespace="given"/>
			<xs:import namespace="far" schemaLocation="https://example.invalid/far.xsd"/>`+
			rootOf(`<xs:sequence xmlns:f="far" xmlns:g="given"><xs:element ref="c:due" maxOccurs="9"/><xs:element name="n" type="Count"/>
			<xs:element name="far" type="f:Type" maxOccurs="2"/><xs:element ref="g:flag"/></xs:sequence>`)),
		"xsd/main/count.xsd", chameleon,
		"xsd/common/basic parts.xsd", schemaIn("common", `<xs:import namespace="v1" schemaLocation="../main/order.xsd"/><xs:element name="due" type="xs:date"/>`),
		"elsewhere/given.xsd", schemaIn("given", `<xs:element name="flag" type="xs:boolean"/>`))
	set := load(t, filepath.Join(dir, "xsd/main/order.xsd"), filepath.Join(dir, "elsewhere"))
	expect(t, set, "v1", map[string]string{"common:due": "date*", "n": "integer", "far": "unknown*", "given:flag": "boolean"})
	if want := []string{"https://example.invalid/far.xsd"}; !slices.Equal(set.Unread, want) {
		t.Errorf("unread are %v, want %v", set.Unread, want)
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		"<order/>":                  "it is not an XML Schema",
		"":                          "it is not an XML Schema",
		schemaIn("v1", "\n<xs:all"): "line 2",
		schemaIn("v1", "\n\n"+`<xs:element name="a" type="Missing"/>`):          "main.xsd, line 3: the type Missing is not defined",
		schemaIn("v1", `<xs:element name="a" type="xs:money"/>`):                "the type xs:money is not defined",
		schemaIn("v1", rootOf(`<xs:group ref="Missing"/>`)):                     "the group Missing is not defined",
		schemaIn("v1", `<xs:include schemaLocation="gone.xsd"/>`):               "cannot include gone.xsd",
		schemaIn("v1", `<xs:include schemaLocation="."/>`):                      "not an ordinary file",
		schemaIn("v1", `<xs:include schemaLocation="../../far.xsd"/>`):          "it lies outside",
		schemaIn("v1", `<xs:include schemaLocation="../forbidden/near.xsd"/>`):  "not allowed",
		schemaIn("v1", `<xs:redefine schemaLocation="../forbidden/near.xsd"/>`): "xs:redefine is not supported",
		schemaIn("v1", strings.Repeat("<xs:sequence>", 300)):                    "nest over 200 deep",
	} {
		dir := write(t, "xsd/main/main.xsd", content, "far.xsd", schemaIn("v1", ""), "xsd/forbidden/near.xsd", schemaIn("v1", ""))
		_, err := Load([]string{filepath.Join(dir, "xsd/main/main.xsd")}, func(path string) error {
			if strings.Contains(path, "forbidden") {
				return errors.New("not allowed")
			}
			return nil
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n got %v\nwant %s", content, err, want)
		}
	}
}

func TestReaders(t *testing.T) {
	const refused = "refused"
	for _, c := range []struct {
		read   udx.Reader
		values []string
	}{
		{readNumber, []string{" +007.50 ", "7.50", ".5", "0.5", "NaN", refused, "1,5", refused}},
		{readFloat, []string{"-INF", "-Infinity", "NaN", "NaN", "1.0E2", "100", "0.10000000000000000001", "0.1", "0x1p2", refused, "inf", refused, "1e999", refused}},
		{readInteger, []string{"+07", "7", "7.5", refused}},
		{readBoolean, []string{"1", "true", " false ", "false", "yes", refused}},
		{readDate, []string{"2024-02-29Z", "2024-02-29", "2024-02-29-05:00", "2024-02-29", "12024-01-01", "12024-01-01", "2023-02-29", refused, "2024-02-29T10:00:00", refused}},
		{readTime, []string{"2024-12-31T24:00:00+01:00", "2025-01-01 00:00:00+01:00", "24:00:00", "00:00:00", "10:24:00", "10:24:00", "24:00:00.5", refused, "2024-12-31", refused}},
	} {
		for pair := range slices.Chunk(c.values, 2) {
			got, ok := c.read(nil, []byte(pair[0]))
			if !ok {
				got = []byte(refused)
			}
			if string(got) != pair[1] {
				t.Errorf("%q gave %s, want %s", pair[0], got, pair[1])
			}
		}
	}
}

// randomModel returns a content model, and the most times that it lets the element a occur.
func randomModel(r *rand.Rand, depth int) (model string, most int) {
	times := []int{1, 1, 1, 1, 1, 0, 2}[r.IntN(7)]
	if depth == 0 || r.IntN(3) == 0 {
		most = r.IntN(2)
		return fmt.Sprintf(`<xs:element name="%c" type="xs:int" maxOccurs="%d"/>`, "ba"[most], times), most * times
	}
	tag := []string{"sequence", "choice"}[r.IntN(2)]
	for range r.IntN(4) {
		inner, count := randomModel(r, depth-1)
		model += inner
		if tag == "choice" {
			most = max(most, count)
		} else {
			most += count
		}
	}
	return fmt.Sprintf(`<xs:%s maxOccurs="%d">%s</xs:%[1]s>`, tag, times, model), most * times
}

// fromText is Load for one file that names no other.
func fromText(text string) (*Set, error) {
	d, err := parse("main.xsd", strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	s := newSchema(d.namespace)
	s.add(d)
	return &Set{schemas: []*schema{s}}, s.link()
}

func TestAnElementRepeatsIfItCanOccurTwice(t *testing.T) {
	r := rand.New(rand.NewPCG(16, 4))
	for range 1000 {
		model, most := randomModel(r, 4)
		set, err := fromText(schemaIn("v1", rootOf(model)))
		if err != nil {
			t.Fatal(err)
		}
		if d := lookUp(set, "v1", "a"); d.Repeats != (most > 1) || (d.Type.Kind == udx.Integer) != (most > 0) {
			t.Fatalf("%s allows %d, but gave %+v", model, most, d)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(schemaIn("v1", `<xs:group name="G"><xs:choice><xs:group ref="G"/><xs:element ref="a"/></xs:choice></xs:group>
		<xs:complexType name="T"><xs:complexContent><xs:extension base="T"><xs:attribute name="b" type="U"/></xs:extension></xs:complexContent></xs:complexType>
		<xs:simpleType name="U"><xs:union memberTypes="U xs:int"/></xs:simpleType>
		<xs:element name="a" type="T" substitutionGroup="a"/>`+rootOf(`<xs:group ref="G"/>`)))
	f.Fuzz(func(t *testing.T, text string) {
		set, err := fromText(text)
		if err != nil {
			return
		}
		for _, path := range []string{"a", "a/a/a", "a/@b"} {
			first, second := lookUp(set, "v1", path), lookUp(set, "v1", path)
			if first.Type.String() != second.Type.String() || first.Repeats != second.Repeats {
				t.Errorf("%s gave %+v and then %+v", path, first, second)
			}
		}
	})
}
