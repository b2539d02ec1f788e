package columnar_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/destinations/orc"
	"github.com/rowchute/rowchute/destinations/parquet"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// The sample is a table of every type that independent readers read back.
const sampleRows = 62000

var compressions = []string{"zlib", "snappy", "zstd", "none"}

// sampleValue is a value as it is written, and as Spark and Apache ORC's tools
// print it. An empty print is the same as the written value.
type sampleValue struct{ written, spark, apache string }

type sampleColumn struct {
	name      string
	udxType   udx.Type
	sparkType string
	ordinary  func(row int) sampleValue
	extremes  []sampleValue
}

func same(texts ...string) (values []sampleValue) {
	for _, text := range texts {
		values = append(values, sampleValue{written: text})
	}
	return values
}

func printf(format string, args ...any) sampleValue {
	return sampleValue{written: fmt.Sprintf(format, args...)}
}

func noise(row int) uint64 { return rand.NewPCG(uint64(row), 7).Uint64() }

func moment(row int) time.Time { return time.Unix(int64(row-30000)*100003, int64(row%1000)*1e6).UTC() }

func kind(k udx.Kind, members ...udx.Type) udx.Type {
	t := udx.Type{Kind: k}
	for i, m := range members {
		t.Members = append(t.Members, udx.Member{Name: string(rune('z' - i)), Type: m})
	}
	return t
}

const stampLayout = "2006-01-02 15:04:05.999999999"

var (
	text, integer = kind(udx.Text), kind(udx.Integer)
	nines         = strings.Repeat("9", 38)
)

var sampleColumns = []sampleColumn{
	{"flag", kind(udx.Boolean), "boolean", func(row int) sampleValue { return printf("%v", row > 25000 && noise(row)%3 == 0) }, same("true", "false")},
	{"tiny", udx.Type{Kind: udx.Integer, Bits: 8}, "tinyint", func(row int) sampleValue { return printf("%d", row/900+row%5/4) }, same("-128", "127")},
	{"small", udx.Type{Kind: udx.Integer, Bits: 16}, "smallint", func(row int) sampleValue { return printf("%d", -row/4) }, same("-32768", "32767")},
	{"medium", udx.Type{Kind: udx.Integer, Bits: 32}, "int", func(row int) sampleValue { return printf("%d", row*1000+int(noise(row)%900)) }, same("-2147483648", "2147483647")},
	{"big", integer, "bigint", func(row int) sampleValue { return printf("%d", int64(noise(row))>>(1+row/700%63)) }, same("-9223372036854775808", "9223372036854775807")},
	{"single", udx.Type{Kind: udx.Float, Bits: 32}, "float", func(row int) sampleValue { return printf("%d.5", row) }, []sampleValue{
		{"3.4028235e+38", "3.4028235E38", "3.402823e+38"}, {"1e-45", "1.4E-45", "1.401298e-45"}, {"0.1", "", ""}, {"NaN", "", "nan"},
	}},
	{"wide", kind(udx.Float), "double", func(row int) sampleValue { return printf("%d.25", row+1) }, []sampleValue{
		{"1.7976931348623157e+308", "1.7976931348623157E308", "1.7976931348623e+308"}, {"5e-324", "4.9E-324", "4.9406564584125e-324"},
		{"NaN", "", "nan"}, {"Infinity", "", "inf"}, {"-Infinity", "", "-inf"}, {"-0", "-0.0", ""}, {"0", "0.0", ""},
	}},
	{"price", udx.Type{Kind: udx.Decimal, Precision: 9, Scale: 2}, "decimal(9,2)", func(row int) sampleValue { return printf("%d.%02d", row-20000, row%100) }, []sampleValue{
		{written: "9999999.99"}, {written: "-9999999.99"}, {"-0.5", "-0.50", "-0.50"}, {"7", "7.00", "7.00"}, {"1.2300", "1.23", "1.23"},
	}},
	{"amount", udx.Type{Kind: udx.Decimal, Precision: 18}, "decimal(18,0)", func(row int) sampleValue { return printf("%d", row*row) }, same(nines[:18], "-"+nines[:18])},
	{"exact", udx.Type{Kind: udx.Decimal, Precision: 38, Scale: 10}, "decimal(38,10)", func(row int) sampleValue { return printf("%d.%010d", (row-30000)*1e9, row) },
		same(nines[:28]+"."+nines[:10], "-"+nines[:28]+"."+nines[:10], "1844674407.3709551616", "-1844674407.3709551616", "922337203.6854775808")},
	{"repeated", text, "string", func(row int) sampleValue { return printf("k%d-%d", row/9000, noise(row)%300) },
		same("", "Ａ", "😀", "tab\t \"é\" \\ \n", strings.Repeat("é", 600), strings.Repeat("a", 1025))},
	{"distinct_text", text, "string", func(row int) sampleValue { return printf("m%06d %x", row, noise(row)) },
		same("", "😀", strings.Repeat("z", 300000), strings.Repeat("\U0010FFFF", 300), "a"+strings.Repeat("é", 600))},
	{"mixed", text, "string", func(row int) sampleValue {
		// Java's order differs from Spark's among these, and then the dictionary stops paying.
		if row < 11000 {
			return printf("a%c", []rune("Ａ😀")[row%2])
		}
		return printf("b%d", row)
	}, same("aＡ", "a😀")},
	{"code", udx.Type{Kind: udx.Text, Chars: 3}, "string", func(row int) sampleValue { return printf("%d", row/100) }, same("äöü", " a ")},
	{"blob", kind(udx.Binary), "binary", func(row int) sampleValue { return printf("%c%d", row%128, row) }, same("", "\x00\xff\xfe")},
	{"day", kind(udx.Date), "date", func(row int) sampleValue { return printf("%s", moment(row).Format(time.DateOnly)) },
		same("0001-01-01", "9999-12-31", "1582-10-04", "1582-10-15", "1969-12-31", "1000-03-01")},
	{"clock", udx.Type{Kind: udx.Timestamp, Scale: 6}, "timestamp", func(row int) sampleValue { return printf("%s", moment(row).Format(stampLayout)) },
		same("0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "1969-12-31 23:59:58.999999", "1969-12-31 23:59:59", "1969-12-31 23:59:59.000999",
			"1970-01-01 00:00:00.5", "2014-12-31 23:59:59.5", "1500-06-01 12:00:00.000001")},
	{"instant", udx.Type{Kind: udx.TimestampTZ, Scale: 6}, "timestamp", func(row int) sampleValue {
		utc := moment(row).Format(stampLayout)
		return sampleValue{moment(row).In(time.FixedZone("", 19800)).Format(stampLayout + "Z07:00"), utc, utc}
	}, []sampleValue{{"2024-03-31T02:30:00-11:00", "2024-03-31 13:30:00", "2024-03-31 13:30:00"}}},
	{"numbers", kind(udx.List, integer), "", func(row int) sampleValue {
		list := "[" + strings.TrimSuffix(strings.Repeat(fmt.Sprint(row, ", "), row%4), ", ") + "]"
		return sampleValue{written: list}
	}, same("[null]", "[1, null, -9223372036854775808]")},
	{"lookup", kind(udx.Map, integer, kind(udx.List, text)), "", func(row int) sampleValue {
		return sampleValue{fmt.Sprintf(`{"%d":["v"]}`, row), fmt.Sprintf("{%d -> [v]}", row), fmt.Sprintf(`[{"key": %d, "value": ["v"]}]`, row)}
	}, []sampleValue{{"{}", "", "[]"}, {`{"1":null,"2":[],"3":[null,"\u00e9"]}`, "{1 -> null, 2 -> [], 3 -> [null, é]}",
		`[{"key": 1, "value": null}, {"key": 2, "value": []}, {"key": 3, "value": [null, "é"]}]`}}},
	{"record", kind(udx.Struct, integer, kind(udx.List, kind(udx.Struct, kind(udx.Boolean), kind(udx.Date), kind(udx.Binary)))), "", func(row int) sampleValue {
		return sampleValue{fmt.Sprintf(`{"z":%d}`, row), fmt.Sprintf("{%d, null}", row), fmt.Sprintf(`{"z": %d, "y": null}`, row)}
	}, []sampleValue{{`{"y":[{"x":"QQ==","z":true,"y":"2024-02-29"},null,{}],"z":1}`, "{1, [{true, 2024-02-29, A}, null, {null, null, null}]}",
		`{"z": 1, "y": [{"z": true, "y": "2024-02-29", "x": [65]}, null, {"z": null, "y": null, "x": null}]}`}}},
}

// at returns the column's value in a row. Each extreme has a row group nearly to
// itself; some groups have no NULL, and some have nothing else.
func (c *sampleColumn) at(row int) (_ sampleValue, ok bool) {
	if k := (row - 11013) / 5000; row > 11000 && row%5000 == 1013 && k < len(c.extremes) {
		return c.extremes[k], true
	}
	if row >= 48000 && len(c.name)%2 == 0 || row > 21000 && (row+len(c.name))%7 == 0 {
		return sampleValue{}, false
	}
	return c.ordinary(row), true
}

var sampleValues [][]any

// writeSample writes the sample as a file of several stripes, each of several row groups.
func writeSample(t *testing.T, format, compression string) string {
	t.Helper()
	for row := len(sampleValues); row < sampleRows; row++ {
		values := []any{fmt.Sprint(row)}
		for _, c := range sampleColumns {
			if v, ok := c.at(row); ok {
				values = append(values, v.written)
			} else {
				values = append(values, nil)
			}
		}
		sampleValues = append(sampleValues, values)
	}
	columns := []udx.Column{{Name: "id", Type: integer}}
	for _, c := range sampleColumns {
		columns = append(columns, udx.Column{Name: c.name, Type: c.udxType})
	}
	return write(t, format, compression, columns, &udxtest.Rows{Values: sampleValues})
}

func write(t *testing.T, format, compression string, columns []udx.Column, rows *udxtest.Rows) string {
	t.Helper()
	path, encoding := filepath.Join(t.TempDir(), "sample."+format), orc.Encoding{Compression: compression, StripeSize: "2500kB"}
	o, p := orc.New(), parquet.New()
	o.Path, o.Encoding, p.Path, p.Encoding = path, encoding, path, encoding
	d := map[string]udx.Destination{"orc": o, "parquet": p}[format]
	for i, c := range columns {
		columns[i].Type = d.Dialect().Store(c.Type)
	}
	n, err := udxtest.Load(t.Context(), d, udx.Table{Name: "sample", Columns: columns}, udx.Append, rows)
	if err != nil || int(n)+len(rows.Rejected) != len(rows.Values) {
		t.Fatalf("%d rows were accepted, and: %v", n, err)
	}
	return path
}
