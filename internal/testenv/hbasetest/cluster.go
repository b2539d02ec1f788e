package hbasetest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

//go:embed Cluster.java
var clusterSource []byte

// cluster is a running HBase, all in one JVM.
type cluster struct {
	// gateway and control are hosts and ports.
	gateway, control string
	dir              string
	process          *testenv.Process
}

// shared is the package's cluster, which runs while anything holds it.
var shared struct {
	sync.Mutex
	cluster *cluster
	holders int
}

// Keep leaves HBase running from one test to the next, until the function that it
// returns is called. It is for a TestMain: defer hbasetest.Keep()().
func Keep() (release func()) {
	shared.Lock()
	defer shared.Unlock()
	shared.holders++
	return func() {
		shared.Lock()
		defer shared.Unlock()
		shared.holders--
		if shared.holders == 0 && shared.cluster != nil {
			shared.cluster.process.Stop(syscall.SIGKILL)
			_ = os.RemoveAll(shared.cluster.dir) // it is a temporary folder
			shared.cluster = nil
		}
	}
}

// holdCluster starts the cluster unless it is running, and holds it until the test ends.
func holdCluster(t testing.TB) *cluster {
	t.Helper()
	testenv.Need(t, "javac")
	testenv.Need(t, testenv.Tool("hbase", "hbase-rest-*.jar"))
	t.Cleanup(Keep())
	shared.Lock()
	defer shared.Unlock()
	if shared.cluster != nil {
		return shared.cluster
	}
	dir, err := os.MkdirTemp("", "rowchute-hbase")
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{dir: dir}
	if err := c.start(); err != nil {
		t.Fatal(errors.Join(err, os.RemoveAll(dir)))
	}
	shared.cluster = c
	return c
}

const logSettings = `log4j.rootLogger=WARN,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
`

func (c *cluster) start() error {
	err := errors.Join(
		os.WriteFile(filepath.Join(c.dir, "Cluster.java"), clusterSource, 0o600),
		os.WriteFile(filepath.Join(c.dir, "log4j.properties"), []byte(logSettings), 0o600))
	if err != nil {
		return err
	}
	classPath := ".:" + testenv.Tool("hbase", "*")
	compile := c.command("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classPath, "Cluster.java")
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, out)
	}

	args := []string{"-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + c.dir, "-cp", classPath}
	for _, internals := range []string{"java.nio", "java.lang", "sun.nio.ch", "jdk.internal.misc"} {
		args = append(args, "--add-opens=java.base/"+internals+"=ALL-UNNAMED")
	}
	args = append(args, "Cluster")
	var zooKeeper string
	for _, address := range []*string{&zooKeeper, &c.gateway, &c.control} {
		port, err := testenv.FreePort()
		if err != nil {
			return err
		}
		args = append(args, strconv.Itoa(port))
		*address = fmt.Sprint("127.0.0.1:", port)
	}
	c.process, err = testenv.Start(c.command("java", args...), filepath.Join(c.dir, "log"), testenv.Listening(c.control))
	return err
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = c.dir
	return cmd
}
