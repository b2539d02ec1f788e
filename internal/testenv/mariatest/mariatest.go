// Package mariatest runs a private MariaDB server on loopback.
package mariatest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

// The one account, which may do anything, and the database that it starts in.
const (
	User     = "tester"
	Password = "s3cret"
	Database = "test"
)

const program = "/usr/sbin/mariadbd"

// Need ends the test if MariaDB is not installed.
func Need(t testing.TB) {
	t.Helper()
	testenv.Need(t, program)
}

// Server is a running MariaDB.
type Server struct {
	// Addr is its host and port.
	Addr string
	Port int

	dir     string
	process *testenv.Process
}

// Start runs a server with extra options, such as "--innodb-buffer-pool-size=1G".
func Start(options ...string) (*Server, error) {
	port, err := testenv.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rowchute-mariadb")
	if err != nil {
		return nil, err
	}
	s := &Server{Addr: "127.0.0.1:" + strconv.Itoa(port), Port: port, dir: dir}
	if err := s.start(options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *Server) start(options []string) error {
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--skip-name-resolve", "--innodb-log-file-size=32M"}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	install := exec.CommandContext(context.Background(), "mariadb-install-db", append(common, "--skip-test-db")...)
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("mariadb-install-db: %w\n%s", err, out)
	}
	script := filepath.Join(s.dir, "init.sql")
	setup := fmt.Sprintf("create database %s;\ngrant all on *.* to %s@'127.0.0.1' identified by '%s' with grant option;\n", Database, User, Password)
	if err := os.WriteFile(script, []byte(setup), 0o600); err != nil {
		return err
	}
	common = append(common, "--bind-address=127.0.0.1", fmt.Sprint("--port=", s.Port), "--socket="+filepath.Join(s.dir, "socket"),
		"--init-file="+script, "--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0")
	server := exec.CommandContext(context.Background(), program, append(common, options...)...)
	var err error
	s.process, err = testenv.Start(server, filepath.Join(s.dir, "log"), func() error { return s.Exec("do 1") })
	return err
}

// URL is the server as a source.
func (s *Server) URL() string {
	return "mysql://" + User + ":" + Password + "@" + s.Addr + "/" + Database
}

// Client returns the command line of MariaDB's own client, logged in.
func (s *Server) Client(args ...string) []string {
	return append([]string{
		"mariadb", "--no-defaults", "--default-character-set=utf8mb4", "-h", "127.0.0.1", "-P", strconv.Itoa(s.Port),
		"-u", User, "-p" + Password, "-D", Database,
	}, args...)
}

// Exec runs statements.
func (s *Server) Exec(statements string) error {
	args := s.Client("-e", statements)
	if out, err := exec.CommandContext(context.Background(), args[0], args[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	s.process.Stop(syscall.SIGKILL)
	_ = os.RemoveAll(s.dir) // it is a temporary folder
}
