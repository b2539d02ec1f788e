package verticaconn_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rowchute/rowchute/internal/client/verticaconn"
	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/internal/testenv/verticatest"
)

func TestParse(t *testing.T) {
	for url, want := range map[string]verticaconn.Config{
		"vertica://u:p%2Fq@r@h/d": {Hosts: []string{"h:5433"}, User: "u", Password: "p/q@r", Database: "d", Label: "rowchute"},
		"JDBC:vertica://[::1]/d?User=u&Password=a+b@c&ssl=true&BackupServerNode=b,c:1&ConnectionLoadBalance=true&SearchPath=s&Label=l": {
			Hosts: []string{"[::1]:5433", "b:5433", "c:1"}, User: "u", Password: "a+b@c", Database: "d",
			TLSMode: "verify-full", LoadBalance: true, SearchPath: "s", Label: "l"},
	} {
		if got, err := verticaconn.Parse(url); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s gave %+v (error: %v)", url, got, err)
		}
	}
	for _, url := range []string{
		"vertica://h/d", "vertica://u@h/d?tlsmode=sure", "vertica://u@h/d?autocommit=1", "vertica://u:1/hunter2@h/d", "vertica://u:1?hunter2@h/d",
		"vertica://u:%zzhunter2@h/d", "jdbc:vertica://h/d?user=u&password=a&hunter2", "jdbc:vertica://h/d;user=u;password=hunter2",
	} {
		if _, err := verticaconn.Parse(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave the error %v", url, err)
		}
	}
}

func TestTLSAndLogins(t *testing.T) {
	secure, plain := verticatest.Start(t, verticatest.Options{}), verticatest.Start(t, verticatest.Options{NoTLS: true, Login: "md5"})
	byName := strings.Replace(secure.URL, "127.0.0.1", "localhost", 1)
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	closed := strings.Replace(secure.URL, secure.Address, fmt.Sprint("127.0.0.1:", port), 1)
	for url, want := range map[string]string{
		secure.URL: "",
		plain.URL:  "",
		// Load balancing can lead off this machine, so it gets the default of any other host.
		plain.URL + "?connection_load_balance=1":                   "tlsmode=disable",
		secure.URL + "?connection_load_balance=1":                  "tls_cafile",
		plain.URL + "?tlsmode=require":                             "tlsmode=disable",
		secure.URL + "?tlsmode=require":                            "",
		secure.URL + "?tlsmode=server-strict":                      "tls_cafile",
		secure.URL + "?tls_cafile=" + secure.CAFile:                "",
		secure.URL + "?tls_cafile=" + plain.CAFile:                 "tls_cafile",
		byName + "?tls_cafile=" + secure.CAFile:                    "as its certificate does",
		byName + "?tlsmode=verify-ca&tls_cafile=" + secure.CAFile:  "",
		byName + "?tlsmode=verify-ca&tls_cafile=" + plain.CAFile:   "tls_cafile",
		strings.Replace(secure.URL, verticatest.Password, "no", 1): "Invalid username or password",
		secure.URL + "?tlsmode=require&tls_cafile=" + plain.CAFile: "tls_cafile",
		secure.URL + "?tlsmode=prefer&tls_cafile=" + plain.CAFile:  "would ignore",
		closed: "connection refused",
		closed + "?backup_server_node=" + secure.Address: "",
	} {
		if _, err := verticatest.Try(url, "SELECT 1"); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave the error %v, want %q", url, err, want)
		}
	}
}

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

// endless repeats a line for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestCopyLosesNeitherBytesNorErrors(t *testing.T) {
	url := verticatest.URL(t)
	verticatest.Query(t, url, "CREATE TABLE t (n INT)")
	const load = "COPY t FROM STDIN ABORT ON ERROR"
	if _, err := connect(t, url).Strings(t.Context(), load); err == nil {
		t.Error("a COPY with no input succeeded")
	}
	broken := errors.New("broken")
	if err := connect(t, url).Copy(t.Context(), load, io.MultiReader(strings.NewReader("1\n"), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("input that fails gave %v", err)
	}
	if err := connect(t, url).Copy(t.Context(), load, endless("no number\n")); !errors.As(err, new(*verticaconn.Error)) {
		t.Errorf("endless input that the server refuses gave %v", err)
	}
	conn := connect(t, url)
	if err := conn.Copy(t.Context(), load, iotest.DataErrReader(strings.NewReader("2\n"))); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Strings(t.Context(), "nonsense"); !errors.As(err, new(*verticaconn.Error)) {
		t.Errorf("a bad statement gave %v", err)
	}
	if rows, err := conn.Strings(t.Context(), `SELECT n AS "a? @b;" FROM t`); fmt.Sprint(rows) != "[[2]]" {
		t.Errorf("got %v (error: %v)", rows, err)
	}
}

func TestRowsArriveBeforeTheResultEnds(t *testing.T) {
	proxy, url := faultproxy.ForURL(t, verticatest.URL(t)+"&tlsmode=disable")
	conn := connect(t, url)
	proxy.Set(faultproxy.Fault{FromServer: true, AfterBytes: 500})
	rows := 0
	_, err := conn.Query(t.Context(), strings.Repeat("SELECT 1 UNION ALL ", 99)+"SELECT 1", func([][]byte) error {
		rows++
		return nil
	})
	if rows == 0 || rows == 100 || err == nil || errors.Is(err, io.EOF) {
		t.Errorf("a result that was cut short gave %d rows and the error %v", rows, err)
	}
}
