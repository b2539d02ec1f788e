package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Process is a server that a test or a benchmark started.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Start runs cmd with its output appended to the file log, and waits until ready
// returns nil.
func Start(cmd *exec.Cmd, log string, ready func() error) (*Process, error) {
	out, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	cmd.Stdout, cmd.Stderr = out, out
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid = true
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // servers end by signal
		close(p.exited)
	}()
	deadline := time.After(5 * time.Minute)
	for err = ready(); err != nil; err = ready() {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
			p.Stop(syscall.SIGKILL)
		}
		return nil, fmt.Errorf("%s did not come up: %w\n%s", cmd.Path, err, p.Log())
	}
	return p, nil
}

// Listening is a readiness check for a TCP address.
func Listening(address string) func() error {
	return func() error {
		conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// Log returns all that the process has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.log) // an unreadable log is an empty one
	return string(text)
}

// Stop signals the process and its children, and waits for it to end.
func (p *Process) Stop(signal syscall.Signal) {
	select {
	case <-p.exited:
	default:
		_ = syscall.Kill(-p.cmd.Process.Pid, signal) // it may have just ended
		<-p.exited
	}
}
