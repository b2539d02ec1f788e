package xml_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/plugins"
)

// ordersSchema is a version of a feed of orders, whose lines have a quantity of some type.
func ordersSchema(version, quantity, notes string) string {
	return fmt.Sprintf(`<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns="%s" targetNamespace="%[1]s" elementFormDefault="qualified">
<xs:simpleType name="Amount"><xs:restriction base="xs:decimal"><xs:totalDigits value="18"/><xs:fractionDigits value="5"/></xs:restriction></xs:simpleType>
<xs:element name="order"><xs:complexType><xs:sequence>
  <xs:element name="zip" type="xs:string"/><xs:element name="total" type="Amount" nillable="true"/>
  <xs:element name="at" type="xs:dateTime"/><xs:element name="note" type="xs:string" maxOccurs="%[3]s"/>
  <xs:element name="line" maxOccurs="unbounded"><xs:complexType><xs:attribute name="qty" type="%[2]s"/></xs:complexType></xs:element>
</xs:sequence><xs:attribute name="paid" type="xs:boolean"/></xs:complexType></xs:element></xs:schema>`, version, quantity, notes)
}

// shop is an SQLite file, and a folder of schemas.
type shop struct {
	*testing.T
	dir, schemas string
}

func newShop(t *testing.T) shop {
	s := shop{t, t.TempDir(), t.TempDir()}
	s.save(filepath.Join(s.schemas, "1.xsd"), ordersSchema("v1", "xs:int", "1"))
	s.save(filepath.Join(s.schemas, "2.xsd"), ordersSchema("v2", "xs:decimal", "2"))
	return s
}

func (s shop) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shop) save(path, content string) string {
	s.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// loadFile takes settings such as repeats=json.
func (s shop) loadFile(file string, settings ...string) error {
	params := map[string][]string{"table": {"t"}, "schema": {s.schemas}, "new_types": {"fail"}}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		params[name] = []string{value}
		if value == "" {
			delete(params, name)
		}
	}
	to := "sqlite:" + filepath.Join(s.dir, "shop.db")
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{Sources: []string{file}, To: to, Params: params})
	if err == nil {
		_, err = job.Run(s.Context())
	}
	return err
}

func (s shop) load(document string, settings ...string) error {
	return s.loadFile(s.save(filepath.Join(s.dir, "day.xml"), document), append([]string{"document=order", "names=short"}, settings...)...)
}

// query returns the first column of a query, with a space between its values.
func (s shop) query(query string) string {
	s.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "shop.db"))
	s.must(err)
	defer db.Close()
	var joined string
	s.must(db.QueryRow("WITH q(v) AS (" + query + ") SELECT group_concat(coalesce(v, 'NULL'), ' ') FROM q").Scan(&joined))
	return joined
}

func (s shop) expect(query, want string) {
	s.Helper()
	if got := s.query(query); got != want {
		s.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

const (
	firstDay = `<order xmlns="v1" paid="1"><zip>10115</zip><total>10</total><at>2024-01-31T10:00:00+01:00</at><note>1</note>` +
		`<line qty=" +1"/><extra>7</extra></order>`
	secondDay = `<o:order xmlns:o="v2" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" paid="false"><o:zip>N1 9GU</o:zip>` +
		`<o:total xsi:nil="true"/><o:at>2024-01-31T24:00:00Z</o:at><o:note>a</o:note><o:note>b</o:note><o:line qty="2.5"/><o:line qty="3"/></o:order>`
	columnTypes = "SELECT name || ':' || type FROM pragma_table_info('t') WHERE name <> 'row_id' ORDER BY name"
)

func TestSchemasSettleTypesAndListsFromTheFirstDay(t *testing.T) {
	for _, days := range [][]string{{firstDay, secondDay}, {secondDay, firstDay}} {
		s := newShop(t)
		for _, day := range days {
			s.must(s.load(day))
		}
		s.expect(columnTypes, "at:TIMESTAMPTZ extra:INTEGER paid:BOOLEAN total:DECIMAL zip:TEXT")
		s.expect("SELECT concat_ws('|', zip, paid, total, at) FROM t ORDER BY zip",
			"10115|1|10|2024-01-31 09:00:00+00:00 N1 9GU|0|2024-02-01 00:00:00+00:00")
		s.expect("SELECT sum(qty) FROM t_line", "6.5")
		s.expect("SELECT note FROM t_note ORDER BY note", "1 a b")
	}
}

func TestSchemasSettleArraysAndJoinedListsToo(t *testing.T) {
	for repeats, want := range map[string]string{"json": `[1]["1"] [2.5,3]["a","b"]`, "join": " +11 2.5,3a,b"} {
		s := newShop(t)
		s.must(s.load(firstDay, "repeats="+repeats))
		s.must(s.load(secondDay, "repeats="+repeats))
		s.expect("SELECT line_qty || note FROM t ORDER BY zip", want)
	}
}

func TestAValueThatBreaksItsSchemaIsABadRecord(t *testing.T) {
	for first, next := range map[string]string{
		"<total>1</total>":                   "<total>free</total>",
		"<at>2024-01-31T10:00:00</at>":       "<at>2024-01-31T10:00:00Z</at>",
		"<at>2024-01-31T10:00:00+01:00</at>": "<at>2024-01-31T10:00:00</at>",
	} {
		s := newShop(t)
		s.must(s.load("<order>"+first+"</order>", "new_types=widen"))
		before := s.query(columnTypes)
		day := "<orders xmlns='v1'><order>" + first + "</order><order>" + next + "</order></orders>"
		value, _, _ := strings.Cut(next[strings.Index(next, ">")+1:], "<")
		if err := s.load(day, "new_types=widen"); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%s after %s gave %v", next, first, err)
		}
		s.must(s.load(day, "new_types=widen", "max_rejects=1", "rejects_file="+filepath.Join(s.dir, "rejects")))
		s.expect("SELECT count(*) FROM t", "2")
		s.expect(columnTypes, before)
	}
}

func TestAnIntegerMayHaveOver64Bits(t *testing.T) {
	s := newShop(t)
	s.save(filepath.Join(s.schemas, "2.xsd"), ordersSchema("v2", "xs:integer", "1"))
	s.must(s.load(`<order><line qty="17517295961972146475"/></order>`))
	s.must(s.load(`<order><line qty="+2"/></order>`))
	s.expect("SELECT qty FROM t_line", "17517295961972146475 2")
}

func TestTheUsersTypeOutranksTheSchema(t *testing.T) {
	s := newShop(t)
	s.must(s.load(firstDay, "type=zip=integer,at=text"))
	s.expect("SELECT typeof(zip) || ' ' || at FROM t", "integer 2024-01-31T10:00:00+01:00")
}

func TestBankStatementsLoadInAnyOrder(t *testing.T) {
	feed := filepath.Join(testenv.Samples(t), "..", "feeds", "camt053")
	days, _ := filepath.Glob(feed + "/*.xml") // the pattern is good
	if len(days) == 0 {
		t.Skip("there are no statements at hand")
	}
	const tables = "SELECT lower(t.name || '.' || c.name || ':' || c.type) FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1"
	// With neither a schema nor --document, the first day would choose the record.
	for _, settings := range [][]string{{"schema=" + feed + "/xsd"}, {"schema=", "new_types=", "document=Document"}} {
		var first string
		for order := range uint64(2) {
			s, shuffled := newShop(t), slices.Clone(days)
			rand.New(rand.NewPCG(order, 53)).Shuffle(len(days), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			for _, day := range shuffled {
				s.must(s.loadFile(day, settings...))
			}
			if order == 0 {
				first = s.query(tables)
			}
			s.expect(tables, first)
		}
	}
}
