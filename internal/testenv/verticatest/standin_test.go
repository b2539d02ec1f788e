package verticatest

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/testenv"
)

func TestVerticasNodeClientAgrees(t *testing.T) {
	node, module := testenv.Need(t, "node"), testenv.Need(t, testenv.Tool("npm", "node_modules", "vertica-nodejs"))
	for _, login := range []string{"sha512", "md5", "cleartext"} {
		s := Start(t, Options{Login: login})
		out, err := exec.CommandContext(t.Context(), node, "testdata/client.js", module, s.Address, User, Password, s.CAFile).CombinedOutput()
		want := `{"login":"28000","error":"42V01","types":[6,9,16,5],"rows":[{"Id":"1","note":"a|b","price":"1.01","ok":"t"},` +
			`{"Id":"2","note":"","price":null,"ok":null},{"Id":"3","note":null,"price":null,"ok":"f"}]}`
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%s: %v\n got %s\nwant %s", login, err, got, want)
		}
	}
}

// The tests below also run on a real server, to show where the stand-in is wrong.

func connect(t *testing.T, url string) *verticaconn.Conn {
	config, err := verticaconn.Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := config.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestCopy(t *testing.T) {
	url := URL(t)
	const refused = "refused"
	for i, c := range []struct{ declared, options, data, want string }{
		{"VARCHAR(3)", "", "abcd\naßß\n", "[[abc] [aß]]"},
		{"VARCHAR(3)", "ENFORCELENGTH", "aßß\nabc\n", "[[abc]]"},
		{"VARCHAR(3)", "ENFORCELENGTH ABORT ON ERROR", "abc\naßß\n", refused},
		{"VARCHAR(9)", "", "\n\na\\nb\n\nc\\|d\ne|f\nlast", "[[anb] [c|d] [last]]"},
		{"VARCHAR(9)", "ENCLOSED BY ''''", "''\n'a\\'b'\n", "[[] [a'b]]"},
		{"INT", "ENCLOSED BY '''' ABORT ON ERROR", "''\n", refused},
		{"INT", "", "-9223372036854775808\n007\n1.5\n", "[[7]]"},
		{"NUMERIC(3,2)", "", "1.005\n9.995\nNaN\n", "[[1.01]]"},
		{"TIMESTAMP", "", "2024-01-31 12:00:00.1234567+05\n", "[[2024-01-31 12:00:00.123457]]"},
	} {
		table := fmt.Sprint("t", i)
		Query(t, url, fmt.Sprintf("CREATE TABLE %s (v %s)", table, c.declared))
		got := refused
		if connect(t, url).Copy(t.Context(), "COPY "+table+" FROM STDIN "+c.options, strings.NewReader(c.data)) == nil {
			got = fmt.Sprint(Query(t, url, "SELECT CAST(v AS VARCHAR) FROM "+table+" ORDER BY 1"))
		} else if Query(t, url, "SELECT * FROM "+table) != nil {
			t.Error("a refused COPY kept rows")
		}
		if got != c.want {
			t.Errorf("%q into %s %s: got %s, want %s", c.data, c.declared, c.options, got, c.want)
		}
	}
}

func TestWhatCommits(t *testing.T) {
	url := URL(t)
	Query(t, url, "CREATE TABLE t (n INT)", "CREATE TABLE u (n INT)")
	for statement, want := range map[string]int{
		"DELETE FROM u": 0, "TRUNCATE TABLE u": 1, "ALTER TABLE u ADD COLUMN m INT": 1,
		"CREATE LOCAL TEMPORARY TABLE v (n INT) ON COMMIT PRESERVE ROWS": 1,
	} {
		got := Query(t, url, "TRUNCATE TABLE t", "INSERT INTO t VALUES (1)", statement, "ROLLBACK", "SELECT * FROM t")
		if len(got) != want {
			t.Errorf("%d rows outlast %s and a rollback, want %d", len(got), statement, want)
		}
	}
}

func TestFailedDDLHasTheSeverityRollback(t *testing.T) {
	_, err := Try(URL(t), "CREATE TABLE t (n INT)", "CREATE TABLE t (n INT)")
	var refusal *verticaconn.Error
	if !errors.As(err, &refusal) || refusal.Severity != "ROLLBACK" {
		t.Errorf("got %#v", err)
	}
}

func TestFJSONParserCutsTextUnlessTold(t *testing.T) {
	url := URL(t)
	Query(t, url, "CREATE FLEX TABLE f (v VARCHAR(3))")
	load := func(parser string) error {
		sql := "COPY f FROM STDIN PARSER " + parser + " ABORT ON ERROR"
		return connect(t, url).Copy(t.Context(), sql, strings.NewReader(`{"v":"abcd"}{"v":""}`))
	}
	if load("FJSONPARSER()") == nil {
		t.Error("the parser was found outside the search path")
	}
	if load("public.FJSONPARSER(enforce_length=true)") == nil {
		t.Error("a long value was taken")
	}
	err := load("public.FJSONPARSER()")
	if got := fmt.Sprint(Query(t, url, "SELECT COUNT(*), COUNT(v), MAX(v) FROM f")); err != nil || got != "[[2 1 abc]]" {
		t.Errorf("got %s (error: %v)", got, err)
	}
}

func TestAlterLimits(t *testing.T) {
	url := URL(t)
	Query(t, url, "CREATE TABLE auto (a VARCHAR(5))",
		"CREATE TABLE t (k VARCHAR(5), a VARCHAR(5), n NUMERIC(10,2), i INT) ORDER BY k SEGMENTED BY HASH(k) ALL NODES",
		"INSERT INTO t (a) VALUES ('abcd')")
	for change, allowed := range map[string]bool{
		"t ALTER COLUMN a SET DATA TYPE LONG VARCHAR(70000)": true,
		"t ALTER COLUMN n SET DATA TYPE NUMERIC(18,2)":       true,
		"t ALTER COLUMN a SET DATA TYPE VARCHAR(65001)":      false,
		"t ALTER COLUMN a SET DATA TYPE VARCHAR(3)":          false,
		"t ALTER COLUMN k SET DATA TYPE VARCHAR(9)":          false,
		"auto ALTER COLUMN a SET DATA TYPE VARCHAR(9)":       false,
		"t ALTER COLUMN n SET DATA TYPE NUMERIC(19,2)":       false,
		"t ALTER COLUMN n SET DATA TYPE NUMERIC(12,3)":       false,
		"t ALTER COLUMN i SET DATA TYPE VARCHAR(30)":         false,
		`t ADD COLUMN "A" INT`:                               false,
	} {
		if _, err := Try(url, "ALTER TABLE "+change); (err == nil) != allowed {
			t.Errorf("%s gave %v", change, err)
		}
	}
}
