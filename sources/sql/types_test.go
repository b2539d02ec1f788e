package sql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// typeCase is a column's type, what it maps to, and values. A value is SQL, then
// " => " and its spelling, unless that is the SQL without its quotes.
type typeCase struct {
	declared, mapped string
	values           []string
}

func of(declared, mapped string, values ...string) typeCase {
	return typeCase{declared, mapped, values}
}

var (
	wide   = strings.Repeat("9", 60) + "." + strings.Repeat("1", 40)
	int64s = []string{"9223372036854775807", "-9223372036854775807", "-9223372036854775808", "0"}
)

var typeCases = map[string][]typeCase{
	"postgres": {
		of("boolean", "boolean", "true", "false"),
		of("smallint", "16-bit integer", "-32768", "32767"),
		of("integer", "32-bit integer", "-2147483648", "2147483647"),
		of("bigint", "integer", int64s...),
		of("oid", "integer", "4294967295"),
		of("real", "32-bit float", "'0.1'", "'3.4028235e+38'", "'1e-45'", "'16777216'", "'NaN'"),
		of("float8", "float", "'0.30000000000000004'", "'1.7976931348623157e+308'", "'5e-324'", "'-0'", "'NaN'", "'Infinity'", "'-Infinity'"),
		of("numeric", "decimal", wide, "-0.000000000000000000001", "1.50", "0"),
		of("numeric", "decimal", "1", "'NaN'", "'-Infinity'"),
		of("numeric(38,10)", "decimal(38,10)", "-9999999999999999999999999999.9999999999"),
		of("numeric(12,2)", "decimal(12,2)", "1.5 => 1.50", "'NaN'"),
		of("numeric(2,-3)", "decimal(5,0)", "99000"),
		of("numeric(2,5)", "decimal(5,5)", "0.00099"),
		of("money", "decimal", "'-92233720368547758.08'"),
		of("varchar(3)", "text(3)", "'😀😀😀'", "''", "'007'"),
		of("char(4)", "text(4)", "'ab' => ab  "),
		of("text", "text", "'a|b\\N\n\r\t\"' => a|b\\N\n\r\t\"", "'it''s' => it's", "repeat('é', 40000) => "+strings.Repeat("é", 40000)),
		of("bytea", "binary", `'\x00ff5c27' => `+"\x00\xff\\'", "''"),
		of("date", "date", "'0001-01-01'", "'1582-10-10'", "'1969-12-31'", "'9999-12-31'", "'4713-01-01 BC'", "'5874897-12-31'", "'infinity'", "'-infinity'"),
		of("time(3)", "time(3)", "'00:00:00'", "'23:59:59.999'"),
		of("time", "time(6)", "'24:00:00'"),
		of("timetz", "timetz(6)", "'01:02:03.000004-15:59'"),
		of("timestamp", "timestamp(6)", "'0001-01-01 00:00:00'", "'1969-12-31 23:59:59.999999'", "'294276-12-31 23:59:59.999999'", "'0001-12-31 23:59:59.5 BC'", "'infinity'"),
		of("timestamptz(3)", "timestamptz(3)", "'2024-03-31 02:30:00.25+02' => 2024-03-31 00:30:00.25+00:00", "'1883-01-01 12:00:00+00:53:28' => 1883-01-01 11:06:32+00:00", "'-infinity'"),
		of("interval", "interval(6)", "'P1Y2M-3DT4H5M6.000007S'", "'PT0S'", "'P-178000000Y'"),
		of("uuid", "uuid", "'ffffffff-0000-4000-8000-0123456789ab'"),
		of("json", "json", `'{"b": 1.10, "b": "\u0000"}'`),
		of("jsonb", "json", `'[1e2,null]' => [100, null]`),
		of("integer[]", "json", "'{1,NULL}' => [1,null]", "'{{1,2},{3,4}}' => [[1,2],[3,4]]", "'{}' => []"),
		of("text[]", "json", `array['a,b', 'NULL', '', '"\', '{', null] => ["a,b","NULL","","\"\\","{",null]`),
		of("float8[]", "json", `'{0.30000000000000004,NaN,1e300}' => [0.30000000000000004,"NaN",1e+300]`),
		of("boolean[]", "json", "'{t,f}' => [true,false]"),
		of("bytea[]", "json", `array['\xff00'::bytea, ''] => ["/wA=",""]`),
		of("jsonb[]", "json", `array['{"a": "b"}'::jsonb] => [{"a": "b"}]`),
		of("timestamptz[]", "json", `'{2024-01-01 00:00:00+01}' => ["2023-12-31 23:00:00+00"]`),
		of("information_schema.cardinal_number", "32-bit integer", "7"),
		of("inet", "text", "'192.0.2.1/24'"),
		of("bit(3)", "text", "'001'"),
		of("int4range", "text", "'[1,5)'"),
	},
	"mysql": {
		of("tinyint(1)", "8-bit integer", "-128", "2"),
		of("tinyint unsigned", "16-bit integer", "255"),
		of("smallint unsigned", "32-bit integer", "65535"),
		of("mediumint", "32-bit integer", "-8388608"),
		of("int unsigned", "integer", "4294967295"),
		of("int(5) zerofill", "integer", "7"),
		of("bigint", "integer", int64s...),
		of("bigint unsigned", "decimal(20,0)", "18446744073709551615", "1"),
		of("bit(1)", "integer", "1"),
		of("bit(64)", "decimal(20,0)", "18446744073709551615"),
		of("decimal(65,30)", "decimal(65,30)", "-"+strings.Repeat("9", 35)+"."+strings.Repeat("9", 30)),
		of("decimal(8,2) zerofill", "decimal(8,2)", "1.5 => 1.50", "0 => 0.00"),
		of("float", "32-bit float", "16777216", "1.2345678", "3.402823e+38"),
		of("double", "float", "0.30000000000000004", "1.7976931348623157e+308", "5e-324"),
		of("varchar(3)", "text(3)", "'😀😀😀'", "''", "'a  '"),
		of("varchar(3) charset latin1", "text(3)", "'é€'"),
		of("text", "text", "x'610062' => a\x00b", `'a|\N'`),
		of("enum('a','bc')", "text(2)", "'bc'"),
		of("set('a','b')", "text(3)", "'a,b'"),
		of("binary(3)", "binary(3)", "x'ff' => \xff\x00\x00"),
		of("longblob", "binary", "x'00ff5c' => \x00\xff\\", "''"),
		of("date", "date", "'0001-01-01'", "'1969-12-31'", "'2024-02-29'", "'9999-12-31'"),
		of("datetime(6)", "timestamp(6)", "'0001-01-01 00:00:00.000000'", "'9999-12-31 23:59:59.999999'"),
		of("timestamp(3) null", "timestamptz(3)", "'2024-01-01 05:30:00.125' => 2024-01-01 00:00:00.125+00"),
		of("time(6)", "time(6)", "'23:59:59.999999'"),
		of("time", "time(0)", "'-838:59:59'", "'24:00:00'", "'01:00:00'"),
		of("year", "16-bit integer", "2155"),
	},
	"sqlite": {
		of("INTEGER", "integer", int64s...),
		of("INTEGER", "integer", "1", "1.5", "'many'", "''"),
		of("REAL", "float", "0.30000000000000004", "1.7976931348623157e+308", "2.0 => 2", "-9e999 => -Infinity"),
		of("DECIMAL(10,2)", "decimal", "0.1", "12", "1e-7 => 0.0000001"),
		of("BOOLEAN", "boolean", "1", "0"),
		of("VARCHAR(2)", "text", "'longer than declared'", "'007'", "''", "char(97, 0, 98) => a\x00b"),
		of("BLOB", "binary", "x'00ff' => \x00\xff", "x'' => ", "'text'"),
		of("DATE", "date", "'0001-01-01'", "'9999-12-31'"),
		of("DATETIME", "timestamp(0)", "'2024-01-01T10:00:00.5'", "'1969-12-31 23:59:59'"),
		of("TIMESTAMP", "timestamp(0)", "'2024-01-01 10:00:00+02:00'", "1700000000", "'soon'"),
		of("", "binary", "x'ff' => \xff"),
		of("", "text", "'007'", "7"),
	},
	"vertica": {
		of("boolean", "boolean", "true", "false"),
		of("int", "integer", int64s[:2]...),
		of("float", "float", "0.30000000000000004", "1e+300", "'NaN'", "'-Infinity'"),
		of("numeric(100,40)", "decimal(100,40)", wide),
		of("varchar(12)", "text(12)", "'😀😀😀'", "''"),
		of("long varchar(70000)", "text(70000)", "'a|b'"),
		of("varbinary(4)", "binary(4)", "'aé'", "''"),
		of("date", "date", "'0001-01-01'", "'9999-12-31'"),
		of("time(3)", "time(3)", "'23:59:59.999'"),
		of("timetz", "timetz(6)", "'01:02:03+05:30'"),
		of("timestamp", "timestamp(6)", "'1969-12-31 23:59:59.999999'", "'infinity'"),
		of("timestamptz", "timestamptz(6)", "'2024-01-01 02:00:00+02' => 2024-01-01 00:00:00+00"),
		of("interval", "interval(6)", "'-1 02:03:04.5' => P-1DT-2H-3M-4.5S", "'3' => P3DT0H0M0S", "'02:03' => P0DT2H3M0S"),
		of("uuid", "uuid", "'123e4567-e89b-12d3-a456-426655440000'"),
	},
	"spark": {
		of("boolean", "boolean", "true", "false"),
		of("tinyint", "8-bit integer", "-128"),
		of("smallint", "16-bit integer", "32767"),
		of("int", "32-bit integer", "-2147483648"),
		of("bigint", "integer", int64s...),
		of("float", "32-bit float", "float('0.1') => 0.1", "float('3.4028235e38') => 3.4028235e+38"),
		of("double", "float", "0.30000000000000004D => 0.30000000000000004", "double('nan') => NaN", "double('-inf') => -Infinity"),
		of("decimal(38,20)", "decimal(38,20)", "0.00000000000000000001", "-999999999999999999.99999999999999999999"),
		of("string", "text", "'😀|'", "''", `'a\u0000b' => `+"a\x00b"),
		of("char(3)", "text", "'a' => a  "),
		of("binary", "binary", "x'00ff' => \x00\xff", "x'' => "),
		of("date", "date", "date'0001-01-01' => 0001-01-01", "date'1582-10-10' => 1582-10-10", "date'-0043-03-15' => 0044-03-15 BC", "date'+12345-01-01' => 12345-01-01"),
		of("timestamp", "timestamptz(6)", "timestamp'1969-12-31 23:59:59.999999+01:00' => 1969-12-31 22:59:59.999999+00", "timestamp'0000-01-01 00:00:00Z' => 0001-01-01 00:00:00+00 BC"),
		of("timestamp_ntz", "timestamp(6)", "timestamp_ntz'9999-12-31 23:59:59.999999' => 9999-12-31 23:59:59.999999"),
		of("interval day to second", "interval(6)", "interval '-1 02:03:04.5' day to second => P-1DT-2H-3M-4.5S"),
		of("interval month", "interval(6)", "interval 14 month => P1Y2M"),
		of("array<double>", "list<float>", `array(1e300, double('nan'), null) => [1e+300,"NaN",null]`, "array() => []"),
		of("array<array<string>>", "list<list<text>>", `array(array('a"\\', null, ''), null) => [["a\"\\",null,""],null]`),
		of("map<date,decimal(12,10)>", "map<date, decimal(12,10)>", `map(date'2024-01-31', 1e-10BD, date'0001-01-01', null) => {"2024-01-31":0.0000000001,"0001-01-01":null}`),
		of("map<int,binary>", "map<32-bit integer, binary>", `map(1, x'ff00') => {"1":"/wA="}`),
		of("struct<a_b:timestamp,c:struct<d:boolean>>", "struct<a_b timestamptz(6), c struct<d boolean>>",
			`named_struct('a_b', timestamp'2024-01-01 00:00:00.000001Z', 'c', null) => {"a_b":"2024-01-01 00:00:00.000001+00","c":null}`,
			`named_struct('a_b', null, 'c', named_struct('d', true)) => {"a_b":null,"c":{"d":true}}`),
	},
	"sqlserver": {
		of("bit", "boolean", "1 => true"),
		of("tinyint", "16-bit integer", "255"),
		of("bigint", "integer", int64s...),
		of("real", "32-bit float", "0.1"),
		of("float", "float", "1.7976931348623157e+308"),
		of("decimal(38,10)", "decimal(38,10)", "-9999999999999999999999999999.9999999999"),
		of("money", "decimal(19,4)", "922337203685477.5807"),
		of("nvarchar(6)", "text(6)", "N'😀😀😀' => 😀😀😀", "''"),
		of("varchar(max)", "text", "'a|b'"),
		of("varbinary(3)", "binary(3)", "0x00ff => \x00\xff"),
		of("date", "date", "'0001-01-01'"),
		of("time", "time(7)", "'23:59:59.9999999'"),
		of("datetime", "timestamp(3)", "'1753-01-01T00:00:00.997' => 1753-01-01 00:00:00.997"),
		of("datetime2(6)", "timestamp(6)", "'9999-12-31 23:59:59.999999'"),
		of("datetimeoffset(0)", "timestamptz(0)", "'2024-01-01 10:00:00-03:30'"),
		of("uniqueidentifier", "uuid", "'00112233-4455-6677-8899-aabbccddeeff'"),
	},
	"oracle": {
		of("NUMBER(18)", "integer", "-999999999999999999"),
		of("NUMBER(38,10)", "decimal(38,10)", "-9999999999999999999999999999.9999999999"),
		of("NUMBER(2,-3)", "decimal(5,0)", "99000"),
		of("NUMBER", "decimal", "1e100 => 1"+strings.Repeat("0", 100), "0.5"),
		of("BINARY_DOUBLE", "float", "BINARY_DOUBLE_NAN => NaN", "0.1d => 0.1"),
		of("VARCHAR2(3 CHAR)", "text(3)", "'é€|'"),
		of("CLOB", "text", "'a|b'"),
		of("RAW(3)", "binary", "HEXTORAW('00ff') => \x00\xff"),
		of("DATE", "timestamp(0)", "DATE '0001-01-01' => 0001-01-01 00:00:00", "TO_DATE('-0044-03-15', 'SYYYY-MM-DD') => 0044-03-15 00:00:00 BC"),
		of("TIMESTAMP(9) WITH TIME ZONE", "timestamptz(9)", "TIMESTAMP '2024-01-01 10:00:00.000001 +02:00' => 2024-01-01 08:00:00.000001000+00"),
		of("INTERVAL DAY TO SECOND", "interval(9)", "INTERVAL '-1 02:03:04.5' DAY TO SECOND => P-1DT-2H-3M-4.5S"),
		of("INTERVAL YEAR TO MONTH", "interval(0)", "INTERVAL '1-2' YEAR TO MONTH => P1Y2M"),
	},
}

// serverTypeCases are the types in which servers of one kind differ.
var serverTypeCases = map[string][]typeCase{
	"mariadb": {
		of("json", "text", `'{"a": 1.10}'`),
		of("uuid", "text", "'123e4567-e89b-12d3-a456-426655440000'"),
	},
	"mysql": {of("json", "json", `'{"é":[1.5,null]}' => {"é": [1.5, null]}`)},
}

func (d *database) typeCases() []typeCase {
	return slices.Concat(typeCases[d.kind], serverTypeCases[d.server])
}

// cell is the one value of a row of the table of every type.
type cell struct {
	column int
	text   string
}

// everyType makes a table with a row for each value, so that a value that is
// refused takes no other with it. The row whose id is n holds cells[n].
func everyType(d *database) (cells []cell) {
	cases := d.typeCases()
	columns, rows := []string{"id integer"}, []string(nil)
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("c%d %s", i, c.declared))
		for _, v := range c.values {
			literal, text, ok := strings.Cut(v, " => ")
			if !ok {
				text = strings.Trim(v, "'")
			}
			row := slices.Repeat([]string{"NULL"}, len(cases))
			row[i] = literal
			rows, cells = append(rows, fmt.Sprint(len(cells), ", ", strings.Join(row, ", "))), append(cells, cell{i, text})
		}
	}
	d.create("every_type", strings.Join(columns, ", "), rows...)
	return cells
}

func TestEveryType(t *testing.T) {
	each(t, func(t *testing.T, d *database) {
		cells, cases := everyType(d), d.typeCases()
		out := read(t, d.table("every_type"), udx.Request{})
		for i, c := range cases {
			if got := out.Fields[i+1].Type.String(); got != c.mapped {
				t.Errorf("%s is mapped to %s, want %s", c.declared, got, c.mapped)
			}
		}
		got, asQuery := lines(out), lines(read(t, d.query("SELECT * FROM every_type"), udx.Request{}))
		for id, c := range cells {
			want := fmt.Sprint(id, "|", c.text)
			if !slices.Contains(got, want) || !slices.Contains(asQuery, want) {
				at := slices.IndexFunc(got, func(line string) bool { return strings.HasPrefix(line, fmt.Sprint(id, "|")) })
				t.Errorf("%s: got %.80q, want %.80q", cases[c.column].declared, got[max(at, 0)], want)
			}
		}
		if len(got) != len(cells) || len(out.Rejects) > 0 {
			t.Errorf("got %d rows of %d, and the rejects %v", len(got), len(cells), out.Rejects)
		}
	})
}

func TestValuesWithNoSpellingAreRejects(t *testing.T) {
	for kind, c := range map[string]struct{ declared, good, bad, reason string }{
		"postgres": {"int[]", "'{1}'", "'[0:0]={1}'", `"[0:0]={1}"`},
		"mysql":    {"date not null", "'2024-01-01'", "'0000-00-00'", "zeroDateTimeBehavior"},
		"sqlite":   {"text", "'a'", "x'ff'", `"\xff", which is not UTF-8`},
		"spark":    {"string", "'a'", "string(x'ff')", `"\xff", which is not UTF-8`},
	} {
		eachOf(t, kind, func(t *testing.T, d *database) {
			d.create("t", "id int, v "+c.declared, "1, "+c.bad, "2, "+c.good)
			out := read(t, d.table("t"), udx.Request{})
			if len(out.Records) != 1 || len(out.Rejects) != 1 {
				t.Fatalf("got %q and the rejects %v", lines(out), out.Rejects)
			}
			if e := out.Rejects[0]; !strings.Contains(e.Error(), c.reason) || !strings.HasPrefix(string(e.Raw), `"1","`) || !strings.HasPrefix(lines(out)[0], "2|") {
				t.Errorf("got %q and the reject %s: %s", lines(out), e.Error(), e.Raw)
			}
		})
	}
}

func TestARejectNamesItsRowsKey(t *testing.T) {
	eachOf(t, "sqlite", func(t *testing.T, d *database) {
		d.create("t", "id integer primary key, v text", "7, x'ff'")
		out := read(t, d.table("t"), udx.Request{})
		if len(out.Rejects) != 1 || !strings.Contains(out.Rejects[0].Reason, `in the row with id = "7"`) {
			t.Errorf("got the rejects %v", out.Rejects)
		}
	})
}

func TestZeroDatesAsNull(t *testing.T) {
	eachOf(t, "mysql", func(t *testing.T, d *database) {
		d.create("t", "id int, a date not null, b timestamp(2) not null default 0", "1, 0, 0", "2, '2024-00-01', 0", "3, '2024-01-02', '2024-01-02 05:30:00.5'")
		d.exec("SET sql_mode = ALLOW_INVALID_DATES; INSERT INTO t VALUES (4, '2023-02-29', 0), (5, '0000-01-01', 0), (6, '2024-01-00', 0)")
		d.url += "?zeroDateTimeBehavior=convertToNull"
		out := read(t, d.table("t"), udx.Request{})
		if got := lines(out); !slices.Equal(got, []string{"1", "3|2024-01-02|2024-01-02 00:00:00.50+00"}) || len(out.Rejects) != 4 || out.Fields[1].NotNull {
			t.Errorf("got %q, the rejects %v and the fields %v", got, out.Rejects, out.Fields)
		}
	})
}
