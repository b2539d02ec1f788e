// Package sparktest runs a private Spark Thrift server on loopback.
package sparktest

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

// Jars returns the folder of Spark's jars, which include Hadoop's, or "" if
// Spark is not installed.
func Jars() string {
	matches, _ := filepath.Glob(testenv.Tool("conda", "lib", "python*", "site-packages", "pyspark", "jars"))
	if len(matches) == 0 {
		return ""
	}
	return matches[0]
}

// Need ends the test if Spark is not installed.
func Need(t testing.TB) {
	t.Helper()
	if Jars() == "" {
		testenv.Missing(t, "Spark")
	}
}

// Server is a running Spark, whose session zone is UTC. It takes any user and
// password.
type Server struct {
	// Addr is its host and port.
	Addr string

	dir     string
	process *testenv.Process
}

const logSettings = `rootLogger.level = warn
rootLogger.appenderRef.out.ref = out
appender.out.type = Console
appender.out.name = out
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %p %c{1}: %m%n
logger.queries.name = org.apache.spark.sql.hive.thriftserver.SparkExecuteStatementOperation
logger.queries.level = info
`

// Start runs a server that is tuned to come up quickly. Settings, such as
// "spark.driver.memory=2g", override its defaults. A benchmark restores the
// optimising compiler with "spark.driver.extraJavaOptions=".
func Start(settings ...string) (*Server, error) {
	if Jars() == "" {
		return nil, errors.New("no Spark is installed; ./build.sh test installs it")
	}
	port, err := testenv.FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rowchute-spark")
	if err != nil {
		return nil, err
	}
	s := &Server{Addr: "127.0.0.1:" + strconv.Itoa(port), dir: dir}
	if err = os.WriteFile(filepath.Join(dir, "log4j2.properties"), []byte(logSettings), 0o600); err == nil {
		s.process, err = testenv.Start(s.command(port, settings), filepath.Join(dir, "log"), testenv.Listening(s.Addr))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *Server) command(port int, settings []string) *exec.Cmd {
	args := []string{"--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"}
	for _, setting := range append([]string{
		"spark.master=local[2]",
		"spark.ui.enabled=false",
		"spark.driver.host=127.0.0.1",
		"spark.driver.bindAddress=127.0.0.1",
		"spark.driver.memory=1g",
		"spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
		"spark.sql.shuffle.partitions=2",
		"spark.sql.session.timeZone=UTC",
		"spark.sql.warehouse.dir=" + filepath.Join(s.dir, "warehouse"),
		"spark.hadoop.javax.jdo.option.ConnectionURL=jdbc:derby:memory:metastore;create=true",
		"spark.hadoop.hive.exec.scratchdir=" + filepath.Join(s.dir, "scratch"),
	}, settings...) {
		args = append(args, "--conf", setting)
	}
	args = append(args, "spark-internal",
		"--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1",
		"--hiveconf", fmt.Sprint("hive.server2.thrift.port=", port))
	home := filepath.Dir(Jars())
	cmd := exec.CommandContext(context.Background(), filepath.Join(home, "bin", "spark-submit"), args...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "SPARK_HOME="+home, "SPARK_CONF_DIR="+s.dir, "SPARK_LOCAL_IP=127.0.0.1",
		"SPARK_LOCAL_DIRS="+s.dir, "JAVA_TOOL_OPTIONS=-Djava.io.tmpdir="+s.dir, "TZ=UTC", "LC_ALL=C.UTF-8")
	return cmd
}

// URL is the server as a source.
func (s *Server) URL() string { return "spark://test@" + s.Addr + "/default" }

// Log returns the server's log, which holds the text of each query.
func (s *Server) Log() string { return s.process.Log() }

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	s.process.Stop(syscall.SIGKILL)
	_ = os.RemoveAll(s.dir) // it is a temporary folder
}
