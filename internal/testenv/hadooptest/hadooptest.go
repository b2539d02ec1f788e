// Package hadooptest builds Java programs on Apache Thrift's generated code and
// on the Hadoop and Hive classes that Spark ships.
package hadooptest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/sparktest"
)

// Compile generates the classes of an IDL file and compiles them with a program,
// all into dir. It returns the class path.
func Compile(dir, idl, program string) (string, error) {
	path := []string{dir}
	for _, name := range strings.Fields("hadoop-client libthrift slf4j-api snappy-java lz4-java commons-lang commons-logging " +
		"commons-compress hive-serde hive-common hive-exec hive-storage-api hive-shims antlr-runtime guava") {
		jars, _ := filepath.Glob(filepath.Join(sparktest.Jars(), name+"*.jar"))
		path = append(path, jars...)
	}
	classPath := strings.Join(path, ":")
	if _, err := output("thrift", "-r", "--gen", "java:generated_annotations=suppress", "-out", dir, idl); err != nil {
		return "", err
	}
	generated, _ := filepath.Glob(filepath.Join(dir, "*.java"))
	_, err := output(append([]string{"javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-cp", classPath, "-d", dir, program}, generated...)...)
	return classPath, err
}

// Run compiles a program as Compile does, runs it once and returns what it prints.
func Run(t *testing.T, idl, program string, args ...string) string {
	t.Helper()
	sparktest.Need(t)
	testenv.Need(t, "thrift")
	classPath, err := Compile(t.TempDir(), idl, program)
	if err != nil {
		t.Fatal(err)
	}
	class := strings.TrimSuffix(filepath.Base(program), ".java")
	out, err := output(append([]string{"java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", classPath, class}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func output(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", args[0], err, &stderr)
	}
	return string(out), nil
}
