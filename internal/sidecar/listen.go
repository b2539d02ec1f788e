package sidecar

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/rowchute/rowchute/udx"
)

// lookUpUser takes a name or a number; none means this process's user.
func lookUpUser(name string) (int, error) {
	if name == "" {
		return os.Getuid(), nil
	}
	if id, err := strconv.Atoi(name); err == nil {
		return id, nil
	}
	account, err := user.Lookup(name)
	if err != nil {
		return 0, udx.Usagef("sidecar.user: %w; give the number that `id -u %s` prints", err, name)
	}
	return strconv.Atoi(account.Uid)
}

// listen opens the socket, in place of any that a killed sidecar left.
func listen(ctx context.Context, path string, uid int) (*net.UnixListener, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if err == nil {
			return nil, errors.Join(errors.New("another sidecar is listening there"), conn.Close())
		}
		if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if it stays, listening fails and says why
		}
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	// File modes cannot name another user, so admit is what keeps the rest out.
	mode := fs.FileMode(0o666)
	if uid == os.Getuid() {
		mode = 0o600
	}
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// admit asks the kernel who is calling.
func admit(conn *net.UnixConn, uid int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var caller uint32
	var askErr error
	if err := raw.Control(func(fd uintptr) { caller, askErr = peerUser(int(fd)) }); err != nil || askErr != nil {
		return errors.Join(err, askErr)
	}
	if int(caller) != uid {
		return fmt.Errorf("the sidecar does not admit user %d; if Vertica runs as that user, set \"user: %[1]d\" under sidecar in the config file", caller)
	}
	return nil
}
