// Package udxhost builds the shim and the test host that drives it in Vertica's
// place, and runs sidecars for them to call.
package udxhost

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rowchute/rowchute/internal/testenv"
)

// Compiler flags for the two uses.
const (
	Sanitized = "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Wextra -Werror"
	Optimized = "-O2"
)

// Build returns the command line that starts the host on the shim. The shim is
// built by build.sh, and both are kept until their sources change.
func Build(flags string) ([]string, error) {
	shim, script := filepath.Join(testenv.Root(), "udx", "shim"), filepath.Join(testenv.Root(), "build.sh")
	version, err := fingerprint(flags, shim, script)
	if err != nil {
		return nil, err
	}
	dir := testenv.Tool("udxhost", version)
	command := []string{filepath.Join(dir, "host"), filepath.Join(dir, "librowchute.so")}
	if _, err := os.Stat(dir); err == nil {
		return command, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "building")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	sdk := filepath.Join(shim, "testhost", "sdk")
	var builds errgroup.Group
	run := func(name string, args ...string) {
		builds.Go(func() error {
			cmd := exec.CommandContext(context.Background(), name, args...)
			cmd.Env = append(os.Environ(), "VERTICA_SDK="+sdk, "CXXFLAGS="+flags)
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w\n%s", name, err, output)
			}
			return nil
		})
	}
	run(script, "udx", filepath.Join(work, "librowchute.so"))
	run("g++", append(strings.Fields(flags), "-std=c++11", "-Wall", "-pthread", "-I", sdk+"/include", "-o", filepath.Join(work, "host"),
		shim+"/testhost/host.cpp", shim+"/testhost/values.cpp", sdk+"/include/Vertica.cpp", "-ldl")...)
	if err := builds.Wait(); err != nil {
		return nil, err
	}
	if err := os.Rename(work, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return command, nil
}

func fingerprint(flags string, roots ...string) (string, error) {
	hash := sha256.New()
	hash.Write([]byte(flags))
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			hash.Write(content)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// Sidecar is a running rowchute serve.
type Sidecar struct {
	*testenv.Process
	Socket, Config string
	PID            int
}

// Start runs cmd, a rowchute with no arguments, as a sidecar whose files are in
// dir. The text continues the sidecar section of its config file.
func Start(cmd *exec.Cmd, dir, text string) (*Sidecar, error) {
	s := &Sidecar{Socket: filepath.Join(dir, "udx.sock"), Config: filepath.Join(dir, "rowchute.yaml")}
	text = fmt.Sprintf("version: 1\nmetrics: off\nsidecar:\n  socket: %s\n  journal: %s/journal\n%s", s.Socket, dir, text)
	if err := os.WriteFile(s.Config, []byte(text), 0o600); err != nil {
		return nil, err
	}
	cmd.Args = append(cmd.Args, "serve", "--config", s.Config)
	var err error
	s.Process, err = testenv.Start(cmd, filepath.Join(dir, "sidecar.log"), func() error {
		conn, err := new(net.Dialer).DialContext(context.Background(), "unix", s.Socket)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		return nil, err
	}
	s.PID = cmd.Process.Pid
	return s, nil
}
