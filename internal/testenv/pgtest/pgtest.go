// Package pgtest runs a private PostgreSQL server on loopback.
//
// A test package calls [Main] from its TestMain and [URL] from each test. Other
// programs call [Start].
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

var errMissing = errors.New("PostgreSQL is not installed")

// Server is a running server.
type Server struct {
	// Address is its host and port.
	Address   string
	dir       string
	process   *testenv.Process
	databases atomic.Int64
}

// Start makes a cluster and runs it, with settings such as "fsync=off".
func Start(settings ...string) (_ *Server, err error) {
	bin, err := binaries()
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

// binaries finds the server's programs, which Debian keeps off the PATH.
func binaries() (string, error) {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	path, err := exec.LookPath("initdb")
	if err != nil {
		return "", errMissing
	}
	return filepath.Dir(path), nil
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

var shared struct {
	sync.Once
	server *Server
	err    error
}

// Main runs the tests, and stops the server if one of them started it.
func Main(m interface{ Run() int }) int {
	defer func() {
		if shared.server != nil && shared.err == nil {
			shared.server.Stop()
		}
	}()
	return m.Run()
}

// URL returns the URL of a new, empty database on the package's server, which
// the first call starts. The URL has no query.
func URL(t testing.TB) string {
	t.Helper()
	shared.Do(func() { shared.server, shared.err = Start("fsync=off", "full_page_writes=off") })
	if errors.Is(shared.err, errMissing) {
		testenv.Missing(t, "PostgreSQL")
	}
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	url, err := shared.server.NewDatabase()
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
