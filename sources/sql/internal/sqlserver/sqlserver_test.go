package sqlserver

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// collation is SQL_Latin1_General_CP1_CI_AS.
const collation = "0904d00034"

// wireTypes are columns as MS-TDS lays them out: TYPE_INFO, then one value.
var wireTypes = []struct{ info, data, mapped, spelled string }{
	{"68 01", "01 01", "boolean", "true"},
	{"26 01", "01 ff", "16-bit integer", "255"},
	{"26 02", "02 0080", "16-bit integer", "-32768"},
	{"26 04", "04 ffffff7f", "32-bit integer", "2147483647"},
	{"26 08", "08 0000000000000080", "integer", "-9223372036854775808"},
	{"6d 04", "04 cdcccc3d", "32-bit float", "0.1"},
	{"6d 08", "08 ffffffffffffef7f", "float", "1.7976931348623157e+308"},
	{"6a 11 26 0a", "11 00 ffffffff3f228a097ac4865aa84c3b4b", "decimal(38,10)", "-9999999999999999999999999999.9999999999"},
	{"6c 05 05 05", "05 01 01000000", "decimal(5,5)", "0.00001"},
	{"6e 04", "04 00000080", "decimal(10,4)", "-214748.3648"},
	{"6e 08", "08 ffffff7f ffffffff", "decimal(19,4)", "922337203685477.5807"},
	{"28", "03 000000", "date", "0001-01-01"},
	{"29 07", "05 ffbf692ac9", "time(7)", "23:59:59.9999999"},
	{"6f 04", "04 0000 0100", "timestamp(0)", "1900-01-01 00:01:00"},
	{"6f 08", "08 462effff 2b010000", "timestamp(3)", "1753-01-01 00:00:00.997"},
	{"2a 00", "06 7f5101 dab937", "timestamp(0)", "9999-12-31 23:59:59"},
	{"2b 00", "08 100e00 010000 2eff", "timestamptz(0)", "0001-01-01 21:30:00-03:30"},
	{"24 10", "10 33221100 5544 7766 8899aabbccddeeff", "uuid", "00112233-4455-6677-8899-aabbccddeeff"},
	{"a7 0200" + collation, "0200 e980", "text(2)", "é€"},
	{"af 0100" + collation, "0100 20", "text(1)", " "},
	{"e7 0400" + collation, "0400 3dd800de", "text(2)", "😀"},
	{"e7 ffff" + collation, "0200000000000000 02000000 0000 00000000", "text", "\x00"},
	{"a5 0300", "0000", "binary(3)", ""},
	{"ad 0200", "0200 00ff", "binary(2)", "\x00\xff"},
	{"a5 ffff", "0100000000000000 01000000 ff 00000000", "binary", "\xff"},
	{"f1 00", "0800000000000000 08000000 3c0061002f003e00 00000000", "text", "<a/>"},
	{"62 401f0000", "03000000 30 00 07", "sql_variant", "7"},
}

func bytesOf(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

const done = "fd 0000 0000 0000000000000000"

// serve lets any login in without TLS, and answers every SELECT with wireTypes.
// If that says "cut", it hangs up before the end of the result.
func serve(conn net.Conn) {
	defer conn.Close()
	for header := make([]byte, 8); ; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return
		}
		words := make([]uint16, (binary.BigEndian.Uint16(header[2:])-8+1)/2)
		body := make([]byte, 2*len(words))
		if _, err := io.ReadFull(conn, body[:binary.BigEndian.Uint16(header[2:])-8]); err != nil {
			return
		}
		_, _ = binary.Decode(body, binary.LittleEndian, words) // the sizes match
		reply, last := bytesOf(done), byte(1)
		switch query := string(utf16.Decode(words)); {
		case header[0] == 0x12: // PRELOGIN
			reply = bytesOf("01 0006 0001 ff 02")
		case header[0] == 0x10: // LOGIN7
			reply = bytesOf("ad 0a00 01 74000004 00 10000000" + done)
		case strings.Contains(query, "SELECT") && !strings.Contains(query, snapshot):
			columns, row := "81"+hex.EncodeToString([]byte{byte(len(wireTypes)), 0}), "d1"
			for _, w := range wireTypes {
				columns, row = columns+"00000000 0100"+w.info+"01 6300", row+w.data
			}
			if reply = bytesOf(columns + row + done); strings.Contains(query, "cut") {
				reply, last = bytesOf(columns+row), 0
			}
		}
		packet := binary.BigEndian.AppendUint16([]byte{4, last}, uint16(8+len(reply)))
		if _, err := conn.Write(append(append(packet, 0, 0, 1, 0), reply...)); err != nil || last == 0 {
			return
		}
	}
}

func connect(t *testing.T, properties string) (dbms.Conn, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			serve(conn)
		}
	}()
	l, err := dbms.ParseLocation("jdbc:sqlserver://" + listener.Addr().String() + ";databaseName=db;user=u;password=p" + properties)
	if err != nil {
		t.Fatal(err)
	}
	connector, err := prepare(l)
	if err != nil {
		return nil, err
	}
	return connector(t.Context())
}

// The real driver decodes each type, so its names, bounds and values are its own.
func TestTheDriversTypes(t *testing.T) {
	conn, err := connect(t, ";encrypt=false")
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
		if _, err := connect(t, properties); err == nil || !strings.Contains(err.Error(), "encrypt") {
			t.Errorf("%q gave %v", properties, err)
		}
	}
}

func TestALostConnectionIsNotTheEndOfTheRows(t *testing.T) {
	conn, err := connect(t, ";encrypt=false")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if rows, err := dbms.Strings(t.Context(), conn, "SELECT cut"); err == nil {
		t.Errorf("got %d rows and no error", len(rows))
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
