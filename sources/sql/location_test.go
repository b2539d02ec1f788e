package sql_test

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/sources/sql"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func at(location, query string) *sql.Source {
	s := sql.New()
	s.URL, s.Query = location, query
	return s
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPasswords(t *testing.T) {
	const password = `p@/?#&;' \%+`
	each(t, func(t *testing.T, d *database) {
		scheme := map[string]string{"postgres": "jdbc:postgresql", "mysql": "jdbc:" + d.server}[d.kind]
		u := must(url.Parse(d.url))
		user, place := "u"+u.Path[1:], u.Host+u.Path
		quoted := "'" + strings.ReplaceAll(password, "'", "''") + "'"
		account := user + "@'127.0.0.1'"
		d.exec(map[string]string{
			"postgres": "CREATE USER " + user + " PASSWORD " + quoted,
			"mysql":    "CREATE USER " + account + " IDENTIFIED BY " + quoted + "; GRANT SELECT ON *.* TO " + account,
		}[d.kind])
		escaped, bare := strings.ReplaceAll(url.QueryEscape(password), "+", "%20"), u.Scheme+"://"+user+"@"+place
		fromFile := at(bare, "SELECT 1")
		fromFile.PasswordFile = writeFile(t, []byte(password+"\n"))
		for _, s := range []*sql.Source{
			fromFile,
			at(u.Scheme+"://"+user+":"+escaped+"@"+place, "SELECT 1"),
			at(scheme+"://"+place+"?user="+user+"&password="+escaped+"&defaultRowFetchSize=9", "SELECT 1"),
		} {
			expect(t, read(t, s, udx.Request{}), "1")
		}
		for _, wrong := range []string{"hunter2", "hunter2/x", "hunter2?x", "12/hunter2", "12?hunter2", "hunter2%zz#"} {
			_, err := udxtest.Read(t.Context(), at(u.Scheme+"://"+user+":"+wrong+"@"+place, "SELECT 1"), udx.Request{})
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the password %s gave: %v", wrong, err)
			}
		}
		expectError(t, at(bare, "SELECT 1"), udx.Request{}, "goes in ROWCHUTE_SOURCE_PASSWORD")
		t.Setenv("ROWCHUTE_SOURCE_PASSWORD", password)
		t.Setenv("PGPASSWORD", password)
		expect(t, read(t, at(bare, "SELECT 1"), udx.Request{}), "1")
		confined := at(bare, "SELECT 1")
		confined.Confine(&guard{allowed: u.Host})
		expectError(t, confined, udx.Request{}, user)
	}, "sqlite", "vertica", "spark", "sqlserver", "oracle")
}

func TestCurrentSchema(t *testing.T) {
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		d.exec("CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1; CREATE TABLE t AS SELECT 2")
		d.url += "?currentSchema=s"
		expect(t, read(t, d.table("t"), udx.Request{}), "1")
	})
}

// These servers have no TLS, so each URL must fail.
func TestTLSIsNeverDropped(t *testing.T) {
	common := []string{"ssl=true", "sslmode=require", "sslmode=verify-full", "sslMode=requird", "ssl=yes", "trustStore=x.jks", "encrypt=true"}
	each(t, func(t *testing.T, d *database) {
		for _, properties := range append(common, map[string][]string{
			"postgres": {"ssl", "ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory", "sslfactory=com.example.Mine", "channelBinding=require", "useSSL=true", "gssEncMode=require"},
			"mysql":    {"useSSL=true", "useSSL=false&requireSSL=true", "sslMode=VERIFY_CA", "ssl-mode=REQUIRED", "tls=skip-verify", "enabledTLSProtocols=TLSv1.3", "ssl-ca=absent.pem"},
			"spark":    {"sslrootcert=ca.pem", "principal=hive/h@R", "transportMode=http"},
		}[d.kind]...) {
			if _, err := udxtest.Read(t.Context(), at(d.url+"?"+properties, "SELECT 1"), udx.Request{}); err == nil {
				t.Errorf("%s was dropped", properties)
			}
		}
	}, "sqlite", "vertica", "sqlserver", "oracle")
}

func TestCertificatesAreChecked(t *testing.T) {
	// Go's test certificate signs itself, and names 127.0.0.1 but not localhost.
	web := httptest.NewTLSServer(nil)
	web.Close()
	pair := web.TLS.Certificates[0]
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})
	authority := writeFile(t, certificate)

	// The query gives a row if its connection is encrypted.
	check := func(t *testing.T, url, query, trust string) {
		misnamed := strings.Replace(url, "127.0.0.1", "localhost", 1)
		for _, good := range []string{url, url + "?sslmode=require", url + "?ssl=true" + trust, misnamed + "?sslmode=verify-ca" + trust} {
			expect(t, read(t, at(good, query), udx.Request{}), "1")
		}
		expect(t, read(t, at(url+"?sslmode=disable", query), udx.Request{}), "")
		for _, bad := range []string{url + "?ssl=true", url + "?sslmode=verify-ca", misnamed + "?sslmode=verify-full" + trust} {
			expectError(t, at(bad, query), udx.Request{}, "x509")
		}
	}
	for server, schema := range map[string]string{"mariadb": "information_schema", "mysql": "performance_schema"} {
		t.Run(server, func(t *testing.T) {
			mysqls[server].Need(t)
			s := must(mysqls[server].Start("--ssl-cert="+authority, "--ssl-key="+writeFile(t, key)))
			defer s.Stop()
			query := "SELECT 1 FROM " + schema + ".session_status WHERE variable_name = 'SSL_CIPHER' AND variable_value <> ''"
			check(t, s.URL(), query, "&ssl-ca="+authority)
		})
	}
	eachOf(t, "postgres", func(t *testing.T, d *database) {
		s := must(postgreses[d.server].Start("fsync=off"))
		defer s.Stop()
		url := must(s.NewDatabase())
		turnOnTLS(t, url, certificate, key)
		check(t, url, "SELECT 1 FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl", "&sslrootcert="+authority)
	})
}

// turnOnTLS has PostgreSQL write its own files, so that they have its owner and mode.
func turnOnTLS(t *testing.T, url string, certificate, key []byte) {
	for name, text := range map[string][]byte{"server.crt": certificate, "server.key": key} {
		object := pgtest.Query(t, url, "SELECT lo_from_bytea(0, '"+string(text)+"')")[0][0]
		pgtest.Query(t, url, fmt.Sprintf("SELECT lo_export(%s, '%s')", object, name))
	}
	for _, statement := range []string{"COPY (SELECT) TO PROGRAM 'chmod 600 server.key'", "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()"} {
		pgtest.Query(t, url, statement)
	}
	for pgtest.Query(t, url, "SHOW ssl")[0][0] != "on" {
		time.Sleep(10 * time.Millisecond)
	}
}

// guard allows one host or path, and notes the others.
type guard struct {
	udx.Guard
	allowed string
	refused []string
}

var errRefused = errors.New("not allowed")

func (g *guard) Path(path string) error { return g.Host(path) }

func (g *guard) Host(address string) error {
	if address == g.allowed {
		return nil
	}
	g.refused = append(g.refused, address)
	return errRefused
}

func TestAConfinedSourceAsksFirst(t *testing.T) {
	u := must(url.Parse(open(t, "postgres").url))
	// The other place is this test's own too, and must not be reached.
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			t.Error("a refused host was dialled")
			conn.Close()
		}
	}()
	other, file := listener.Addr().String(), writeFile(t, nil)
	_, port, _ := net.SplitHostPort(other)
	for location, want := range map[string]string{
		u.String() + "?port=" + port:                                other,
		"postgres://" + u.Host + "," + other + "/db":                other,
		u.String() + "?sslrootcert=" + file:                         file,
		u.String() + "?host=" + filepath.Dir(file):                  filepath.Dir(file) + "/.s.PGSQL." + u.Port(),
		"mysql://" + other + "/db":                                  other,
		"mysql://" + u.Host + "/db?socket=" + file:                  file,
		"mysql://" + u.Host + "/db?ssl-ca=" + file:                  file,
		"vertica://u@" + u.Host + "/db?backup_server_node=" + other: other,
		"jdbc:sqlserver://" + u.Host + ";portNumber=" + port:        other,
		"jdbc:oracle:thin:u/p@//" + other + "/db":                   other,
		"jdbc:oracle:thin:u/p@(DESCRIPTION=(ADDRESS=(PROTOCOL=tcp)(HOST=127.0.0.1)(PORT=" + port + "))(CONNECT_DATA=(SID=x)))": other,
		"jdbc:hive2://" + other + "/db": other,
		"jdbc:sqlite:" + file:           file,
	} {
		s, g := at(location, "SELECT 1"), &guard{allowed: u.Host}
		s.Confine(g)
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err == nil || !strings.Contains(err.Error(), errRefused.Error()) || !slices.Contains(g.refused, want) {
			t.Errorf("%s: the guard refused %q, and the error is %v", location, g.refused, err)
		}
	}
	s := at(u.String(), "SELECT 1")
	s.Confine(&guard{allowed: u.Host})
	expect(t, read(t, s, udx.Request{}), "1")
	s.URL += "?passfile=" + file
	expectError(t, s, udx.Request{}, `"passfile", which rowchute cannot honour`)
}
