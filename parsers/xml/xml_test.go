package xml

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// example is an input and what comes of it, as show spells that.
type example struct{ name, input, want string }

// show spells rows as column=value with " / " between them, then rejects and the error.
func show(out *udxtest.Recorder, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	for _, r := range out.Records {
		var cells []string
		for _, v := range r.Values {
			if v.Flags&udx.Null == 0 {
				cells = append(cells, v.Name+"="+v.Text)
			}
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	for _, r := range out.Rejects {
		rows = append(rows, fmt.Sprintf("reject %s: %s: %s", r.Raw, r.Position, r.Reason))
	}
	return strings.Join(rows, " / ")
}

// check runs each example in chunks of every size. A want that ends in "…" is a prefix.
func check(t *testing.T, p Parser, examples ...example) {
	t.Helper()
	for _, e := range examples {
		var sizes []int
		for size := 1; size < len(e.input); size += 1 + size/64 {
			sizes = append(sizes, size)
		}
		got := show(parseCut(t, p, e.input, sizes...))
		if prefix, ok := strings.CutSuffix(e.want, "…"); got != e.want && (!ok || !strings.HasPrefix(got, prefix)) {
			t.Errorf("%s: got\n%q, want\n%q", e.name, got, e.want)
		}
	}
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
	return encoded
}

const latin1 = `<?xml version="1.0" encoding="ISO-8859-1"?>`

var goodInputs = []example{
	{"own attributes and text", `<r a="1"/><r a="2">x</r>`, "attr_a=1 / text=x attr_a=2"},
	{"CDATA", `<r><t>a<![CDATA[</r>]]>b</t></r>`, "t_text=a</r>b"},
	{"comments", `<!--<r/>--><r><t>1<!--x-->2</t></r>`, "t_text=12"},
	{"look-alikes", "<rs><r\na=\"x>y\"/><rx/></rs>", "attr_a=x>y"},
	{"UTF-16LE", utf16(unicode.LittleEndian, unicode.UseBOM, "<r>é</r>"), "text=é"},
	{"UTF-16BE with no mark", utf16(unicode.BigEndian, unicode.IgnoreBOM, "<r>é</r>"), "text=é"},
	{"UTF-16 with a stale label", utf16(unicode.LittleEndian, unicode.UseBOM, latin1+"<r>é</r>"), "text=é"},
	{"UTF-8 labelled UTF-16", `<?xml version="1.0" encoding="utf-16"?><r>é</r>`, "text=é"},
	{"ISO-8859-1, twice", latin1 + "<r>\xe9</r>\n" + latin1 + "<r>\xe8</r>", "text=é / text=è"},
	{"Shift_JIS", "<?xml version='1.0' encoding='Shift_JIS'?><r>\x93\xfa\x96\x7b</r>", "text=日本"},
	{"marks and blank lines", "\ufeff\ufeff\r\n<?xml version='1.0'?><r>1</r>\n\ufeff<?xml version='1.0'?><r>2</r>", "text=1 / text=2"},
	{"concatenated", `<r>1</r><?xml version="1.0"?><!DOCTYPE r><r>2</r>`, "text=1 / text=2"},
	{"entities", `<!DOCTYPE r [<!ENTITY c "Co"><!ENTITY c "No">]><r>&c; &eacute;&#33;&semi;</r>`, "text=Co é!;"},
	{"an entity of markup", `<!DOCTYPE r [<!ENTITY c "C&#38;#38;o"><!ENTITY m "<b k='&c;'>&c;</b>">]><r>x&m;</r>`, "text=xC&o b_text=C&o b_attr_k=C&o"},
	{"an entity of records", `<!DOCTYPE d [<!ENTITY m "<r>1</r><r>2</r>">]><d>&m;<r>3</r></d>`, "text=1 / text=2 / text=3"},
	{"a parameter entity", `<!DOCTYPE r [<!ENTITY % p "<!ENTITY c 'Co'>">%p;]><r>&c;</r>`, "text=Co"},
	{"a DTD each", strings.Repeat(`<!DOCTYPE r [<!ENTITY c "1">]><r>&c;</r><!DOCTYPE r [<!ENTITY c "2">]><r>&c;</r>`, 2), "text=1 / text=2 / text=1 / text=2"},
	{"declared attributes", `<!DOCTYPE r [<!ATTLIST r a CDATA "1" b IDREFS #IMPLIED>]><r/><r a="2" b=" x  y "/>`, "attr_a=1 / attr_a=2 attr_b=x y"},
	{"an entity from elsewhere that is not loaded", `<!DOCTYPE d SYSTEM "d.dtd"><d><t>&logo;</t><r>1</r></d>`, "text=1"},
	{"the same tag nested", `<r id="1"><r id="2"/></r>`, "attr_id=1 r_attr_id=2"},
	{"two prefixes", `<a:r xmlns:a="u"><a:x>1</a:x></a:r><b:r xmlns:b="u"><b:x>2</b:x><b:y>3</b:y></b:r>`, "a_x_text=1 / a_x_text=2 a_y_text=3"},
	{"one or many", `<r><t>a</t></r><r><t>b</t><t>c</t></r>`, "t_text=a / t_text=b t_text=c"},
	{"mixed content", `<r><t>H<sub>2<i>x</i> <i>y</i></sub>O</t></r>`, "t_text=H2x yO t_sub_text=2x y t_sub_i_text=x t_sub_i_text=y"},
	{"empty and NULL", `<r><a/><b> </b><c xsi:nil="true"/><d k="v"/><e xmlns=""/></r>`, "a_text= b_text= d_attr_k=v e_text="},
	{"trimming", "<r><a> 007\r\n</a><b xml:space='preserve'> x\r\n</b></r>", "a_text=007 b_text= x\n b_attr_xml_space=preserve"},
	{"breaks in values", "<r a='1\r\n2\t3&#10;\"'/>", "attr_a=1 2 3\n\""},
	{"nothing at all", " \n", ""},
}

const malformed = ": the XML is not well formed: "

var badInputs = []example{
	{"a bad byte", "<d><r>1</r>\n<r>é\xff</r><r>3</r></d>", "text=1 / text=3 / reject <r>é\xff</r>: line 2, column 5: found a byte that is not valid in the input's encoding"},
	{"a control character", "<r a='\x01'/><r>\uffff</r><r>（</r>", "text=（ / reject <r a='\x01'/>: line 1, column 7: found '\\x01', which XML does not allow / reject <r>\uffff</r>…"},
	{"an unknown entity", `<r>&notit;</r><r>2</r>`, "text=2 / reject <r>&notit;</r>: line 1, column 4: the entity &notit; is not declared"},
	{"an external entity", `<!DOCTYPE d [<!ENTITY x SYSTEM "x.txt">]><d>&x;<r a="&x;"/></d>`, `reject <r a="&x;"/>: line 1, column 54: &x; is kept in another file…`},
	{"an entity of an earlier document", `<!DOCTYPE r [<!ENTITY c "1">]><r>&c;</r><?xml version="1.0"?><r>&c;</r>`, "text=1 / reject <r>&c;</r>…"},
	{"a bare ampersand", `<r>AT&T</r>`, "reject <r>AT&T</r>: line 1, column 6: '&' starts no reference"},
	{"a forbidden reference", `<r>&#0;</r>`, "reject <r>&#0;</r>: line 1, column 4: &#0; is not a character that XML allows"},
	{"an attribute twice", `<r a="1" a="2"/>`, `reject <r a="1" a="2"/>: line 1, column 10: the attribute a is given twice`},
	{"a bad byte outside records", "<d><t>\xe9</t><r/></d>", "error: line 1, column 7: found a byte that is not valid…"},
	{"truncation", "<d><r>1</r>\n<r>2", "error: line 2, column 5: the input ends before </r>; check that it was copied whole"},
	{"truncation between records", "<d><r>1</r>\n", "error: line 2, column 1: the input ends before </d>…"},
	{"truncation in the prolog", `<r/><?xml version="1.0"?>`, "error: line 1, column 26: the input ends before its first element…"},
	{"a cut document before another", `<d><r>1</r><?xml version="1.0"?><d/>`, "error: line 1, column 12" + malformed + "found an XML declaration before </d>"},
	{"crossed tags", "<r>\n é<a></b></r>", "error: line 2, column 6" + malformed + "expected </a> but found </b>"},
	{"a stray end tag", `<r/></r>`, "error: line 1, column 5" + malformed + "</r> has no start tag"},
	{"stray text", `<r/>x`, "error: line 1, column 5" + malformed + "found 'x' outside any element"},
	{"no quotes", `<r a=1/>`, "error: line 1, column 6" + malformed + "expected a value in quotes but found '1'"},
	{"an unbalanced entity", `<!DOCTYPE r [<!ENTITY e "<a>">]><r>&e;</a></r>`, "error: line 1, column 36" + malformed + "</a> is missing (in the entity e)"},
	{"a circular entity", `<!DOCTYPE r [<!ENTITY e "&e;">]><r>&e;</r>`, "error: line 1, column 36: entities refer to themselves…"},
	{"an unknown encoding", `<?xml version="1.0" encoding="nope"?><r/>`, `error: line 1: the encoding "nope" is not known…`},
	{"mixed encodings", "<r/>" + latin1 + "<r/>", "error: line 1, column 5: this document is in ISO-8859-1, but the input began in UTF-8…"},
	{"a broken DOCTYPE", "<!DOCTYPE r [<!ATTLIST r a CDATA #IMPLIED\n<!ELEMENT r ANY>]><r/>", "error: line 2, column 1: the DOCTYPE is not well formed: expected a name…"},
	{"an error page", "<!doctype html><p>", "error: line 1, column 1: this is HTML, not XML…"},
}

func TestGoodInputs(t *testing.T) { check(t, Parser{Document: "r"}, goodInputs...) }
func TestBadInputs(t *testing.T)  { check(t, Parser{Document: "r"}, badInputs...) }

func TestContract(t *testing.T) {
	input := []byte("<d>" + strings.Repeat("<r a='1'><b>x</b></r>\n<r>&no;</r>", 200) + "</d>")
	udxtest.Parser(t, func() udx.Parser { return &Parser{Document: "r"} }, input)
	udxtest.Parser(t, func() udx.Parser { return &Parser{Document: "r", Ancestors: []string{"d"}, chunkSize: 100} }, input)
}

func TestRecordsKnowTheirLines(t *testing.T) {
	out, _ := parseCut(t, Parser{Document: "r"}, "\n<d>\r\n<r>\n</r><r/>\n\n<r/></d>", 1, 9)
	if got := fmt.Sprint(out.Records[0].Line, out.Records[1].Line, out.Records[2].Line); got != "3 4 6" {
		t.Errorf("the lines are %s", got)
	}
}

func TestPathsTellFieldsApart(t *testing.T) {
	const want = "text() @id id ID a_b a a/b {v}x {v}x/@{v}k {v}x/@k"
	const content = ` id="1"><id/><ID/><a_b/><a><b/></a><p:x xmlns:p="v" p:k="" k=""/><x xmlns="v"/></r>`
	for _, input := range []string{"<r" + content, `<r xmlns="u"` + content} {
		out, err := parseCut(t, Parser{Document: "r"}, input)
		var paths []string
		for _, f := range out.Fields {
			paths = append(paths, f.Path)
		}
		if got := strings.Join(paths, " "); got != want || err != nil {
			t.Errorf("%s has the paths %s (error: %v), want %s", input, got, err, want)
		}
	}
}

func TestDocumentSelectors(t *testing.T) {
	const input = `<d xmlns:p="u" xmlns:q="u"><a k="x"><r>1</r><b><r k="y" j="">2</r></b></a><a><p:r>3</p:r><q:r k="z">4</q:r></a></d>`
	one, two, three, four := "text=1", "text=2 attr_k=y attr_j=", "text=3", "text=4 attr_k=z"
	for document, want := range map[string][]string{
		"r": {one, two, three, four}, "//r": {one, two, three, four}, "*[local-name()='r']": {one, two, three, four},
		"a/r": {one, three, four}, "/d/*/r": {one, three, four}, "a[@k='x']//r": {one, two}, "p:r": {three, four},
		"r[@k]": {two, four}, `r[@k="z"]`: {four}, "r[@k=z]": {four}, "r[@k='y' and @j]": {two}, "b/r | //p:r[@k]": {two, four},
	} {
		check(t, Parser{Document: document}, example{document, input, strings.Join(want, " / ")})
	}
}

func TestWrongSettings(t *testing.T) {
	for _, p := range []Parser{
		{Document: "r[1]"}, {Document: "r/"}, {Document: "r/@k"}, {Document: "r[@k='x]"}, {Document: strings.Repeat("r/", 70) + "r"},
		{Ancestors: []string{"../title"}}, {Ancestors: []string{"@id"}}, {Ancestors: []string{"a//b"}},
		{Pivot: []string{"field"}}, {Pivot: []string{"f[@k]/v"}}, {Pivot: []string{"f[@k='x']"}},
	} {
		if _, err := p.Open(new(udxtest.Recorder)); !errors.As(err, new(*udx.UsageError)) {
			t.Errorf("%+v gave %v", p, err)
		}
	}
}

func TestPivotsAndPrefixes(t *testing.T) {
	check(t, Parser{Document: "r", Pivot: []string{"f[@name]", "tag[@k]/@v"}},
		example{"text", `<r><f name="x">1</f><f name="y">2</f></r><r><f name="y"/><f name="x" xsi:nil="true"/></r>`, "x=1 y=2 / y="},
		example{"attribute", `<r id="7"><tag k="addr:city" v="Ulm"/><tag v="2" k="lanes"/></r>`, "attr_id=7 addr:city=Ulm lanes=2"},
		example{"nested, with more to it", `<r><g><f name="x" unit="m">1</f></g></r>`, "g_x=1 g_x_attr_unit=m"},
		example{"no name", `<r><f>1</f><f name="">2</f></r>`, "f_text=1 f_text=2 f_attr_name="},
	)
	check(t, Parser{Document: "r", DropPrefixes: true},
		example{"dropped", `<r xmlns:dc="u"><dc:creator xml:lang="en">x</dc:creator></r>`, "creator_text=x creator_attr_lang=en"})
}

func TestAncestors(t *testing.T) {
	with := func(paths ...string) Parser { return Parser{Document: "r", Ancestors: paths} }
	const accounts = `<d v="1"><acct no="9"><own><n>A <i>B</i></n></own><r>1</r><r>2</r></acct><acct no="8"/><acct><rs><r>3</r></rs></acct></d>`
	const nine = "acct_attr_no=9 acct_own_n_text=A B acct_own_n_i_text=B "
	check(t, with("acct"), example{"all of one", accounts, nine + "text=1 / " + nine + "text=2 / text=3"})
	check(t, with("acct/own/n/i", "d/@v", ".."), example{"paths", accounts,
		"d_attr_v=1 acct_own_n_i_text=B text=1 parent_name=acct / d_attr_v=1 acct_own_n_i_text=B text=2 parent_name=acct / d_attr_v=1 text=3 parent_name=rs"})
	check(t, with("d"), example{"groups", `<d><h>x</h><g id="1"><r>1</r></g><g id="2"><r>2</r></g><end/></d>`, "d_h_text=x d_g_attr_id=1 text=1 / d_h_text=x d_g_attr_id=2 text=2"})

	const late = `<d><id>7</id><r>1</r><sum>1</sum></d>`
	check(t, with("d"), example{"a late value", late, "error: line 1, column 34: --ancestors asks for d/sum, which comes after records that would lack it…"})
	check(t, with("d/id"), example{"a late value that is not wanted", late, "d_id_text=7 text=1"})
	check(t, with("id"), example{"no ancestor", late, "error: --ancestors has id, but no record is inside an element id…"})
	if out, _ := parseCut(t, with("d/id", "d/idd"), late); out.Notes["ancestor values not found"] != "d/idd" {
		t.Errorf("the notes are %v", out.Notes)
	}
}

func TestMadeUpPrefixesShareColumnsAndNodes(t *testing.T) {
	const n = 20_000
	input := "<d>" + numbered(`<r><ns%[1]d:a xmlns:ns%[1]d="u" ns%[1]d:k="v"><ns%[1]d:b>%[1]d</ns%[1]d:b></ns%[1]d:a></r>`, n) + "</d>"
	out, err := udxtest.Parse(t.Context(), &Parser{Document: "r"}, []byte(input))
	if err != nil || len(out.Records) != n || fmt.Sprint(out.Records[n-1].Texts()) != "map[ns0_a_attr_ns0_k:[v] ns0_a_ns0_b_text:[19999]]" {
		t.Fatalf("got %d records with the fields %v, and: %v", len(out.Records), out.Fields, err)
	}
	if each := testing.AllocsPerRun(1, func() { _, _ = measure(t, Parser{Document: "r"}, input) }) / n; each > 30 {
		t.Errorf("each record took %.0f allocations", each)
	}
}

func TestNoRecords(t *testing.T) {
	const atom = `<feed xmlns="http://www.w3.org/2005/Atom"><link href="a"/><link href="b"/>`
	for _, c := range []struct{ document, input, holds string }{
		{"order", `<orders date="2030-01-01"/>`, ""},
		{"order", `<export><header><date>1</date></header><OrderList/></export>`, ""},
		{"data/row", `<export><header>1</header><data count="0"/></export>`, ""},
		{"item", `<rss><channel><title>x</title></channel></rss>`, ""},
		{"entry", atom + `</feed>`, ""},
		{"item", atom + `<entry/></feed>`, "feed (1), link (2), entry (1)"},
		{"r", `<R/>`, "R (1)"},
		{"r>", `<d><r/></d>`, "d (1), r (1)"},
		{"order", `<orders><sale>1</sale></orders>`, "orders (1), sale (1)"},
		{"order", `<d><sale id="1"/></d>`, "d (1), sale (1)"},
		{"order", `<error>denied</error>`, "error (1)"},
		{"order", `<Error code="500"/>`, "Error (1)"},
		{"order", `<reply><error>timeout</error><orders/></reply>`, "reply (1), error (1), orders (1)"},
		{"order", `<reply><error><code>7</code></error><orders/></reply>`, "reply (1), error (1), orders (1), code (1)"},
		{"order", `<reply><error/><orders/></reply>`, ""},
		{"r[@k='x']", `<d><r k="y"/></d>`, "d (1), r (1)"},
	} {
		out, err := parseCut(t, Parser{Document: c.document}, c.input, 4)
		if c.holds == "" && (err != nil || out.Notes["no records"] == "") {
			t.Errorf("%s is simply empty, but gave %v and the notes %v", c.input, err, out.Notes)
		}
		if c.holds != "" && !strings.Contains(fmt.Sprint(err), "the input holds "+c.holds+";") {
			t.Errorf("%s gave %v, want an error that lists %s", c.input, err, c.holds)
		}
	}
}

func TestNearMissesGetASuggestion(t *testing.T) {
	for want, p := range map[string]Parser{
		"try --document Ntry": {Document: "ntry"},
		"as in Stmt/Acct/Id":  {Document: "Ntry", Ancestors: []string{"Acct/Id"}},
	} {
		if _, err := parseCut(t, p, "<Stmt><Acct><Id>1</Id></Acct><Ntry>2</Ntry></Stmt>"); !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("want %s, got: %v", want, err)
		}
	}
}

func TestInputsWithNoRecordAreCounted(t *testing.T) {
	out, err := udxtest.Parse(t.Context(), &Parser{Document: "r"}, []byte("<x>1</x>"), []byte("<r/>"), nil)
	if err != nil || len(out.Records) != 1 || out.Counts["XML inputs with no record"] != 2 {
		t.Errorf("got %d records, the counts %v, and %v", len(out.Records), out.Counts, err)
	}
}
