// Package mysqltest runs a private MySQL or MariaDB server on loopback.
package mysqltest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/rowchute/rowchute/internal/testenv"
)

// The one account, which may do anything, and the database that it starts in.
const (
	User     = "tester"
	Password = "s3cret"
	Database = "test"
)

// Installation is one of the two makers' servers.
type Installation struct {
	server string
	// initializer makes a data folder, given initOptions.
	initializer string
	initOptions []string
	// options are for both programs.
	options []string
}

// The servers that build.sh installs.
var (
	MariaDB = Installation{
		server:      "/usr/sbin/mariadbd",
		initializer: "mariadb-install-db",
		initOptions: []string{"--skip-test-db"},
		options:     []string{"--innodb-log-file-size=32M"},
	}
	MySQL = Installation{
		server:      testenv.Tool("mysql", "bin", "mysqld"),
		initializer: testenv.Tool("mysql", "bin", "mysqld"),
		initOptions: []string{"--initialize-insecure"},
		// The X plugin would listen on every interface.
		options: []string{"--loose-mysqlx=OFF", "--skip-log-bin", "--innodb-doublewrite=OFF"},
	}
)

// Need ends the test if the server is not installed.
func (in Installation) Need(t testing.TB) {
	t.Helper()
	testenv.Need(t, in.server)
}

// Server is a running server.
type Server struct {
	// Addr is its host and port.
	Addr string
	Port int

	dir     string
	process *testenv.Process
}

// Start runs a server with extra options, such as "--innodb-buffer-pool-size=1G".
func (in Installation) Start(options ...string) (*Server, error) {
	port, err := testenv.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rowchute-mysql")
	if err != nil {
		return nil, err
	}
	s := &Server{Addr: "127.0.0.1:" + strconv.Itoa(port), Port: port, dir: dir}
	if err := s.start(in, options); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

const setup = "CREATE DATABASE " + Database + ";\n" +
	"CREATE USER " + User + "@'127.0.0.1' IDENTIFIED BY '" + Password + "';\n" +
	"GRANT ALL ON *.* TO " + User + "@'127.0.0.1' WITH GRANT OPTION;\n"

func (s *Server) start(in Installation, options []string) error {
	common := append([]string{
		"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--skip-name-resolve",
		"--innodb-flush-log-at-trx-commit=0",
	}, in.options...)
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	initialize := exec.CommandContext(context.Background(), in.initializer, slices.Concat(common, in.initOptions)...)
	if out, err := initialize.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", in.initializer, err, out)
	}
	script := filepath.Join(s.dir, "init.sql")
	if err := os.WriteFile(script, []byte(setup), 0o600); err != nil {
		return err
	}
	common = append(common, "--bind-address=127.0.0.1", fmt.Sprint("--port=", s.Port),
		"--socket="+filepath.Join(s.dir, "socket"), "--init-file="+script, "--character-set-server=utf8mb4")
	server := exec.CommandContext(context.Background(), in.server, append(common, options...)...)
	var err error
	s.process, err = testenv.Start(server, filepath.Join(s.dir, "log"), func() error { return s.Exec("DO 1") })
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

// Exec runs statements in a session of their own.
func (s *Server) Exec(statements string) error {
	config := mysql.NewConfig()
	config.Addr, config.User, config.Passwd, config.DBName = s.Addr, User, Password, Database
	config.MultiStatements, config.Logger = true, new(mysql.NopLogger)
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	_, err = db.ExecContext(context.Background(), statements)
	return err
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	s.process.Stop(syscall.SIGKILL)
	_ = os.RemoveAll(s.dir) // it is a temporary folder
}
