package verticatest

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

func prints(t *testing.T, s *Server, client *exec.Cmd, want string) {
	t.Helper()
	out, err := client.CombinedOutput()
	if got := strings.TrimSpace(string(out)); err != nil || got != strings.TrimSpace(want) {
		t.Errorf("%v\n got %s\nwant %s\nafter %q", err, got, want, s.Statements())
	}
}

func TestVerticaPythonAgrees(t *testing.T) {
	python, module := testenv.Need(t, "python3"), testenv.Need(t, testenv.Tool("vertica-python"))
	s := Start(t, Options{})
	client := exec.CommandContext(t.Context(), python, "-B", "testdata/client.py", s.Address, User, Password, s.CAFile)
	client.Env = append(os.Environ(), "PYTHONPATH="+module)
	prints(t, s, client, `
ConnectionError
[('Integer', None, None), ('Varchar', None, None), ('Numeric', 5, 2), ('Boolean', None, None), ('Float', None, None), `+
		`('Varbinary', None, None), ('TimestampTz', 6, None), ('Interval Day to Second', 4, None), ('Interval Year to Month', 0, None)]
['1', None, None, None, '0.123456789012346', "b'\\x00\\\\'", '2024-01-31 10:00:00.500000+00:00', `+
		`'relativedelta(days=+1, hours=+2, minutes=+3, seconds=+4, microseconds=+500)', 'relativedelta(years=+1, months=+2)']
['2', "a|'\\\n", '1.01', 'True', None, None, None, None, None]
['3', '', None, 'False', None, None, None, None, None]
MissingRelation ERROR
MissingSchema ERROR
DuplicateObject ROLLBACK
VerticaSyntaxError ERROR`)
}

func TestVerticasJDBCDriverAgrees(t *testing.T) {
	java, driver := testenv.Need(t, "java"), testenv.Need(t, testenv.Tool("vertica-jdbc", "*.jar"))
	s := Start(t, Options{})
	prints(
		t,
		s,
		exec.CommandContext(
			t.Context(),
			java,
			"-XX:TieredStopAtLevel=1",
			"-cp",
			driver,
			"testdata/Client.java",
			s.Address,
			User,
			Password,
		),
		`
28000
2
Integer=1;Varchar=a|b;Numeric=1.01;Boolean=t;Interval Day to Second=1 02:03:04.0005;
Integer=2;Varchar=;Numeric=null;Boolean=null;Interval Day to Second=null;
42V01 ERROR
3F000 ERROR
42710 ROLLBACK`,
	)
}
