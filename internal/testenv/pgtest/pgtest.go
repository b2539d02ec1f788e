// Package pgtest runs a private PostgreSQL server on loopback.
//
// A test package calls [Main] from its TestMain and [URL] from each test. Other
// programs call [Start]. Both use Debian's PostgreSQL, and [Version18] is a newer one.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rowchute/rowchute/internal/testenv"
)

// The superuser's login, which every URL holds.
const (
	User     = "tester"
	Password = "pg-s3cret"
)

// Installation is one version of PostgreSQL.
type Installation struct {
	name string
	// initdbs are the places where its initdb may be: path patterns, or a name on the PATH.
	initdbs []string

	once   sync.Once
	shared *Server
	err    error
}

// The versions that build.sh installs.
var (
	Debian    = &Installation{name: "PostgreSQL", initdbs: []string{"/usr/lib/postgresql/*/bin/initdb", "initdb"}}
	Version18 = &Installation{name: "PostgreSQL 18", initdbs: []string{"/opt/rowchute-tests/postgresql/bin/initdb"}}
)

var errMissing = errors.New("PostgreSQL is not installed")

// Server is a running server.
type Server struct {
	// Address is its host and port.
	Address   string
	dir       string
	process   *testenv.Process
	databases atomic.Int64
}

// Start is [Installation.Start] for Debian's PostgreSQL.
func Start(settings ...string) (*Server, error) { return Debian.Start(settings...) }

// Start makes a cluster and runs it, with settings such as "fsync=off".
func (in *Installation) Start(settings ...string) (_ *Server, err error) {
	bin, err := in.binaries()
	if err != nil {
		return nil, err
	}
	port, err := testenv.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pgtest-*")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
		}
	}()
	owner, err := handOver(dir)
	if err != nil {
		return nil, err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), append([]string{"-D", "data"}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o644); err != nil {
		return nil, err
	}
	initdb := command("initdb", "-U", User, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, out)
	}
	args := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", "", "-c", "timezone=UTC"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s := &Server{Address: "127.0.0.1:" + strconv.Itoa(port), dir: dir}
	s.process, err = testenv.Start(command("postgres", args...), filepath.Join(dir, "log"), func() error { return s.exec("SELECT 1") })
	return s, err
}

// binaries finds the folder of the server's programs.
func (in *Installation) binaries() (string, error) {
	for _, initdb := range in.initdbs {
		if found, _ := filepath.Glob(initdb); len(found) > 0 {
			initdb = found[len(found)-1]
		}
		if path, err := exec.LookPath(initdb); err == nil {
			return filepath.Dir(path), nil
		}
	}
	return "", errMissing
}

// handOver gives dir to an ordinary user if this process is root's, since the
// server refuses to run as root.
func handOver(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	u, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(u.Uid) // always numbers on Unix
	gid, _ := strconv.Atoi(u.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}

// NewDatabase returns the URL of a new, empty database. The URL has no query.
func (s *Server) NewDatabase() (string, error) {
	name := fmt.Sprint("test", s.databases.Add(1))
	return s.url(name), s.exec("CREATE DATABASE " + name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s", User, Password, s.Address, database)
}

func (s *Server) exec(sql string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, sql).Close()
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	s.process.Stop(syscall.SIGQUIT)
	os.RemoveAll(s.dir)
}

// Main runs the tests, and stops the servers that they started.
func Main(m interface{ Run() int }) int {
	defer func() {
		for _, in := range []*Installation{Debian, Version18} {
			if in.shared != nil && in.err == nil {
				in.shared.Stop()
			}
		}
	}()
	return m.Run()
}

// URL is [Installation.URL] for Debian's PostgreSQL.
func URL(t testing.TB) string {
	t.Helper()
	return Debian.URL(t)
}

// URL returns the URL of a new, empty database on the package's server, which
// the first call starts. The URL has no query.
func (in *Installation) URL(t testing.TB) string {
	t.Helper()
	in.once.Do(func() { in.shared, in.err = in.Start("fsync=off", "full_page_writes=off") })
	if errors.Is(in.err, errMissing) {
		testenv.Missing(t, in.name)
	}
	if in.err != nil {
		t.Fatal(in.err)
	}
	url, err := in.shared.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// Query runs statements on a connection of their own, and returns the rows of
// the last: a string for each value, as the server spells it, and nil for NULL.
func Query(t testing.TB, url, sql string) [][]any {
	t.Helper()
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	var rows [][]any
	for _, raw := range results[len(results)-1].Rows {
		row := make([]any, len(raw))
		for i, v := range raw {
			if v != nil {
				row[i] = string(v)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
