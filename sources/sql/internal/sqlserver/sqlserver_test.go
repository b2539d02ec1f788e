package sqlserver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// collation is SQL_Latin1_General_CP1_CI_AS.
const collation = "0904d00034"

// wireTypes are columns as sp_describe_first_result_set gives them (the type's id, name,
// length, precision and scale), and as MS-TDS lays them out (TYPE_INFO, then one value).
var wireTypes = []struct{ described, info, data, mapped, spelled string }{
	{"104 bit 1 1 0", "68 01", "01 01", "boolean", "true"},
	{"48 tinyint 1 3 0", "26 01", "01 ff", "16-bit integer", "255"},
	{"52 smallint 2 5 0", "26 02", "02 0080", "16-bit integer", "-32768"},
	{"56 int 4 10 0", "26 04", "04 ffffff7f", "32-bit integer", "2147483647"},
	{"127 bigint 8 19 0", "26 08", "08 0000000000000080", "integer", "-9223372036854775808"},
	{"59 real 4 24 0", "6d 04", "04 cdcccc3d", "32-bit float", "0.1"},
	{"62 float 8 53 0", "6d 08", "08 ffffffffffffef7f", "float", "1.7976931348623157e+308"},
	{"106 decimal(38,10) 17 38 10", "6a 11 26 0a", "11 00 ffffffff3f228a097ac4865aa84c3b4b", "decimal(38,10)", "-9999999999999999999999999999.9999999999"},
	{"108 numeric(5,5) 5 5 5", "6c 05 05 05", "05 01 01000000", "decimal(5,5)", "0.00001"},
	{"122 smallmoney 4 10 4", "6e 04", "04 00000080", "decimal(10,4)", "-214748.3648"},
	{"60 money 8 19 4", "6e 08", "08 ffffff7f ffffffff", "decimal(19,4)", "922337203685477.5807"},
	{"40 date 3 10 0", "28", "03 000000", "date", "0001-01-01"},
	{"41 time(7) 5 16 7", "29 07", "05 ffbf692ac9", "time(7)", "23:59:59.9999999"},
	{"58 smalldatetime 4 16 0", "6f 04", "04 0000 0100", "timestamp(0)", "1900-01-01 00:01:00"},
	{"61 datetime 8 23 3", "6f 08", "08 462effff 2b010000", "timestamp(3)", "1753-01-01 00:00:00.997"},
	{"42 datetime2(0) 6 19 0", "2a 00", "06 7f5101 dab937", "timestamp(0)", "9999-12-31 23:59:59"},
	{"43 datetimeoffset(0) 8 26 0", "2b 00", "08 100e00 010000 2eff", "timestamptz(0)", "0001-01-01 21:30:00-03:30"},
	{"36 uniqueidentifier 16 0 0", "24 10", "10 33221100 5544 7766 8899aabbccddeeff", "uuid", "00112233-4455-6677-8899-aabbccddeeff"},
	{"167 varchar(2) 2 0 0", "a7 0200" + collation, "0200 e980", "text(2)", "é€"},
	{"175 char(1) 1 0 0", "af 0100" + collation, "0100 20", "text(1)", " "},
	{"231 nvarchar(2) 4 0 0", "e7 0400" + collation, "0400 3dd800de", "text(2)", "😀"},
	{"231 nvarchar(max) -1 0 0", "e7 ffff" + collation, "0200000000000000 02000000 0000 00000000", "text", "\x00"},
	{"165 varbinary(3) 3 0 0", "a5 0300", "0000", "binary(3)", ""},
	{"173 binary(2) 2 0 0", "ad 0200", "0200 00ff", "binary(2)", "\x00\xff"},
	{"165 varbinary(max) -1 0 0", "a5 ffff", "0100000000000000 01000000 ff 00000000", "binary", "\xff"},
	{"189 timestamp 8 0 0", "ad 0800", "0800 00000000000007d1", "binary(8)", "\x00\x00\x00\x00\x00\x00\a\xd1"},
	{"241 xml -1 0 0", "f1 00", "0800000000000000 08000000 3c0061002f003e00 00000000", "text", "<a/>"},
	{"98 sql_variant 8016 0 0", "62 401f0000", "03000000 30 00 07", "sql_variant", "7"},
}

// The real driver decodes each type, so its names, bounds and values are its own.
func TestTheDriversTypes(t *testing.T) {
	conn, err := connect(t, nil, ";encrypt=false")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	columns, err := conn.Describe(t.Context(), "SELECT")
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	err = conn.Query(t.Context(), "SELECT *", columns, func(row [][]byte) error {
		rows++
		for i, want := range wireTypes {
			c, v := columns[i], row[i]
			if c.Spell != nil {
				v, _ = c.Spell(nil, v)
			}
			if mapped := cmp.Or(c.Unreadable, c.Type.String()); mapped != want.mapped || string(v) != want.spelled || v == nil {
				t.Errorf("%s: got %s %q, want %s %q", want.info, mapped, v, want.mapped, want.spelled)
			}
		}
		return nil
	})
	if err != nil || rows != 1 {
		t.Errorf("got %d rows and %v", rows, err)
	}
}

func TestEncryptionIsNeverDropped(t *testing.T) {
	for _, properties := range []string{"", ";encrypt=true", ";encrypt=true;trustServerCertificate=true", ";encrypt=maybe"} {
		if _, err := connect(t, nil, properties); err == nil || !strings.Contains(err.Error(), "encrypt") {
			t.Errorf("%q gave %v", properties, err)
		}
	}
}

func TestALostConnectionIsNotTheEndOfTheRows(t *testing.T) {
	conn, err := connect(t, nil, ";encrypt=false")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if rows, err := dbms.Strings(t.Context(), conn, "SELECT cut"); err == nil {
		t.Errorf("got %d rows and no error", len(rows))
	}
}

func TestASecondResultIsRefused(t *testing.T) {
	conn, err := connect(t, nil, ";encrypt=false")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := dbms.Strings(t.Context(), conn, "SELECT twice"); err == nil || !strings.Contains(err.Error(), "more than one result") {
		t.Errorf("got %v", err)
	}
}

func TestTheServersOwnCertificate(t *testing.T) {
	config := selfSigned(t)
	for properties, want := range map[string]string{
		";encrypt=false": "",
		";encrypt=true;trustServerCertificate=true": "",
		"":              "failed to verify",
		";encrypt=true": "failed to verify",
		";encrypt=false;trustServerCertificate=false": "failed to verify",
	} {
		conn, err := connect(t, config, properties)
		if err == nil {
			conn.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want %q", properties, err, want)
		}
	}
}

func TestASilentSubnetIsNotWaitedFor(t *testing.T) {
	live, _ := net.Pipe()
	errRefused := errors.New("refused")
	dial := func(ctx context.Context, ip string) (net.Conn, error) {
		switch ip {
		case "live":
			return live, nil
		case "silent":
			<-ctx.Done()
		}
		return nil, errRefused
	}
	if conn, err := firstToAnswer(t.Context(), []string{"silent", "closed", "live"}, dial); conn != live {
		t.Errorf("got %v and %v", conn, err)
	}
	if _, err := firstToAnswer(t.Context(), []string{"closed", "closed"}, dial); !errors.Is(err, errRefused) {
		t.Errorf("got %v", err)
	}
}

func TestWhatThePathMeans(t *testing.T) {
	for url, want := range map[string]string{
		"sqlserver://h:1433/shop": "h:1433 shop", "sqlserver://h/express?database=shop": "h:express shop", "sqlserver://h:1/express?database=shop": "h:1 shop",
	} {
		l, err := dbms.ParseLocation(url)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := prepare(l); err != nil || l.Hosts[0]+" "+l.Database != want {
			t.Errorf("%s is %s %s (error: %v)", url, l.Hosts[0], l.Database, err)
		}
	}
}
