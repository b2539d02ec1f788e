package dbms

import (
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/format/value"
	"github.com/rowchute/rowchute/udx"
)

func TestParseLocation(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://u:p%40+@ss@a:1,[::1]:2/d%20b?sslMode=require": "postgres [a:1 [::1]:2] d b u p@+@ss map[sslmode:require]",
		"JDBC:PostgreSQL://h/db?user=me@srv&password=100%":        "postgresql [h] db me@srv 100% map[]",
		"jdbc:postgresql:db":          "postgresql [] db   map[]",
		"postgres:///db?host=/run/pg": "postgres [] db   map[host:/run/pg]",
		`jdbc:sqlserver://h\inst;user=a@b;password={x;}}/?};databaseName=db;`: `sqlserver [h\inst]  a@b x;}/? map[databasename:db]`,
		"jdbc:hive2://h:10000/db;ssl=true;user=u?spark.x=1":                   "hive2 [h:10000] db u  map[spark.x:1 ssl:true]",
		"sqlite:a?b.db":                 "sqlite [] a?b.db   map[]",
		"mysql://h/db?ssl=true&SSL=off": `the source's URL gives the property "ssl" two values`,
		"mysql:h/db":                    malformed().Error(),
		"jdbc:sqlserver://h;password={": malformed().Error(),
	} {
		l, err := ParseLocation(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %v %s %s %s %v", l.Scheme, l.Hosts, l.Database, l.User, l.Password, l.properties)
		}
		if got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func FuzzParseLocation(f *testing.F) {
	f.Add("jdbc:sqlserver://h;a={b}}};c")
	f.Add("p@:/?#%;}")
	f.Add("://:/@")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseLocation(text) // it must not panic
		for _, location := range []string{
			"mysql://" + url.UserPassword("u", text).String() + "@h/db",
			"jdbc:sqlserver://h;password=" + Enclose("{", text, "}") + ";user=u",
		} {
			if l, err := ParseLocation(location); err != nil || l.Password != text || l.User != "u" {
				t.Errorf("%q gave %+v and %v", location, l, err)
			}
		}
	})
}

func TestFloatsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := math.Float64frombits(rapid.Uint64().Draw(t, "bits"))
		text := string(value.AppendFloat(nil, f, 64))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != f && !math.IsNaN(f) || len(text) > 24 {
			t.Errorf("%v is spelled %s", f, text)
		}
	})
}

func TestIntervals(t *testing.T) {
	for text, want := range map[string]string{
		"+01-02": "P1Y2M", "-0-3": "P0Y-3M", "+00 00:00:00.000000000": "P0DT0H0M0S", "-0 00:00:00.000000001": "P0DT0H0M-0.000000001S",
		"1 2:3": "", "1 day 02:03:04": "", "1-": "",
	} {
		var read udx.Reader = YearsAndMonths
		if strings.Contains(text, ":") {
			read = DaysAndTime
		}
		if got, ok := read(nil, []byte(text)); ok != (want != "") || ok && string(got) != want {
			t.Errorf("%s: got %s (%v), want %q", text, got, ok, want)
		}
	}
}
