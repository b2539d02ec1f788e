package oracle

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/configurations"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
	"github.com/rowchute/rowchute/udx"
)

func TestTheDriversTypes(t *testing.T) {
	for _, c := range []struct {
		kind                     ora.TNSType
		length, precision, scale int
		mapped, raw, spelled     string
	}{
		{kind: ora.NUMBER, precision: 18, mapped: "integer"},
		{kind: ora.NUMBER, precision: 19, mapped: "decimal(19,0)"},
		{kind: ora.NUMBER, precision: 2, scale: 5, mapped: "decimal(5,5)"},
		{kind: ora.NUMBER, precision: 2, scale: 256 - 3, mapped: "decimal(5,0)"},
		{kind: ora.NUMBER, precision: 38, scale: 0xFF, mapped: "decimal"},
		{kind: ora.IBFloat, mapped: "32-bit float"},
		{kind: ora.IBDouble, mapped: "float"},
		{kind: ora.NCHAR, length: 9, mapped: "text(9)"},
		{kind: ora.CHAR, length: 1, mapped: "text(1)"},
		{kind: ora.LONG, mapped: "text"},
		{kind: ora.LongVarChar, mapped: "text"},
		{kind: ora.OCIClobLocator, mapped: "text"},
		{kind: ora.ROWID, mapped: "text"},
		{kind: ora.UROWID, mapped: "text"},
		{kind: ora.RAW, mapped: "binary"},
		{kind: ora.LongRaw, mapped: "binary"},
		{kind: ora.OCIBlobLocator, mapped: "binary"},
		{kind: ora.Boolean, mapped: "boolean"},
		{kind: ora.DATE, mapped: "timestamp(0)", raw: "0001-01-01 00:00:00 AD", spelled: "0001-01-01 00:00:00"},
		{kind: ora.DATE, mapped: "timestamp(0)", raw: "1500-02-29 00:00:00 AD"}, // only in the Julian calendar
		{kind: ora.TimeStampDTY, mapped: "timestamp(9)", raw: "2024-01-01 00:00:00.000000001 AD", spelled: "2024-01-01 00:00:00.000000001"},
		{kind: ora.TimeStampTZ_DTY, mapped: "timestamptz(9)", raw: "0044-03-15 12:00:00.5 BC", spelled: "0044-03-15 12:00:00.5+00 BC"},
		{kind: ora.TimeStampLTZ_DTY, mapped: "timestamptz(9)"},
		{kind: ora.TimeStampeLTZ, mapped: "timestamptz(9)"},
		{kind: ora.IntervalYM_DTY, mapped: "interval(0)", raw: "-01-02", spelled: "P-1Y-2M"},
		{kind: ora.IntervalDS_DTY, mapped: "interval(9)", raw: "+01 02:03:04.000000005", spelled: "P1DT2H3M4.000000005S"},
		{kind: ora.XMLType},
		{kind: ora.OCIFileLocator},
		{kind: ora.REFCURSOR},
	} {
		got := column(c.kind.String(), c.length, c.precision, c.scale)
		if (got.Unreadable != "") != (c.mapped == "") || c.mapped != "" && got.Type.String() != c.mapped {
			t.Errorf("%s is mapped to %s (unreadable: %q), want %q", c.kind, got.Type, got.Unreadable, c.mapped)
		}
		if c.raw == "" {
			continue
		}
		if spelled, ok := got.Spell(nil, []byte(c.raw)); ok != (c.spelled != "") || ok && string(spelled) != c.spelled {
			t.Errorf("%s is spelled %s (%v), want %q", c.raw, spelled, ok, c.spelled)
		}
	}
}

func TestTheDriversNumbersArePlain(t *testing.T) {
	for _, text := range []string{"0", "-0.5", "100", "-9999999999999999999999999999.9999999999", "0.000000000000000000000000000001"} {
		number, err := ora.NewNumberFromString(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := number.String()
		if _, _, plain := value.Plain([]byte(got)); err != nil || got != text || !plain {
			t.Errorf("%s came back as %s: %v", text, got, err)
		}
	}
}

func TestSQL(t *testing.T) {
	for _, c := range [][2]string{
		{moment(udx.Timestamp, "2024-01-31 12:00:00"), "TO_DATE('2024-01-31 12:00:00', 'YYYY-MM-DD HH24:MI:SS')"},
		{moment(udx.Timestamp, "2024-01-31 12:00:00.5"), "TIMESTAMP '2024-01-31 12:00:00.5'"},
		{selecting("with a as (select 1 from dual) select * from a"), "with a as (select 1 from dual) select * from a"},
		{selecting("( select 1 from dual )"), "SELECT * FROM (( select 1 from dual )\n)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestURLsReachTheDriver(t *testing.T) {
	for text, want := range map[string]string{
		"oracle://u:p%2F@h/svc?SSL=enable":                  "u p/ h:1521 svc  true",
		"jdbc:oracle:thin:u/p@ss@//h:1522/svc":              "u p@ss h:1522 svc  false",
		"jdbc:oracle:thin:@h:1521:orcl?user=u&password=p@w": "u p@w h:1521  orcl false",
		"jdbc:oracle:thin:u/p@tcps://h:2484/svc":            "u p h:2484 svc  true",
		"jdbc:oracle:thin:u/p@(DESCRIPTION=(ADDRESS=(PROTOCOL=TCPS)(HOST=h)(PORT=2484))(CONNECT_DATA=(SERVICE_NAME=svc)))": "u p h:2484 svc  true",
		"jdbc:oracle:thin:u/p@(DESCRIPTION=(SECURITY=(SSL_SERVER_CERT_DN=x)))":                                             "SECURITY section",
		"jdbc:oracle:thin:u/p@tcps://h/svc?ssl_server_cert_dn=x":                                                           "cannot honour",
		`jdbc:oracle:thin:u/"p@s?s"@//h/svc`:                                                                               "u p@s?s h:1521 svc  false",
		"oracle://u@h/svc?ssl=yes":                                                                                         "choose from",
		"jdbc:oracle:oci:u/p@h":                                                                                            "write jdbc:oracle:thin:",
	} {
		if got := describeURL(text); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func describeURL(text string) string {
	l, err := dbms.ParseLocation(text)
	if err != nil {
		return err.Error()
	}
	native, err := nativeURL(l)
	if err == nil {
		err = l.CheckRest(slog.New(slog.DiscardHandler))
	}
	if err != nil {
		return err.Error()
	}
	c, err := configurations.ParseConfig(native.String())
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s %s %s:%d %s %s %v", c.UserID, c.Password, c.Servers[0].Addr, c.Servers[0].Port, c.ServiceName, c.SID, c.SSL)
}
