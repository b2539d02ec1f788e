// Package policy decides what SQL may reach through the sidecar. Nothing is
// allowed that the config file does not list.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/udx"
)

// Policy is the [udx.Guard] of one call.
type Policy struct {
	Allow config.Allow
	// File is the config file, for messages.
	File string

	// folders has where each folder has been found to lead, which its files share.
	folders sync.Map
}

func (p *Policy) refuse(what, list, entry string) error {
	return udx.Usagef("SQL may not use %s; to allow it, add the line - %q under sidecar.allow.%s in %s and restart the sidecar",
		what, entry, list, cmp.Or(p.File, "the config file"))
}

// Connection checks a connection's name. Those that jobs write to are often far
// more powerful than a SQL user, so each has to be listed.
func (p *Policy) Connection(name string) error {
	if slices.Contains(p.Allow.Connections, name) {
		return nil
	}
	return p.refuse("the connection @"+name, "connections", name)
}

// Host checks HOST:PORT as it is written: no name is looked up.
func (p *Policy) Host(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return udx.Usagef("cannot tell which host and port %q means", address)
	}
	for _, entry := range p.Allow.Hosts {
		pattern, onlyPort, err := net.SplitHostPort(entry)
		if err != nil {
			pattern, onlyPort = strings.Trim(entry, "[]"), port
		}
		if onlyPort == port && hostMatches(strings.ToLower(pattern), strings.ToLower(host)) {
			return nil
		}
	}
	return p.refuse("the host "+address, "hosts", address)
}

func hostMatches(pattern, host string) bool {
	if network, err := netip.ParsePrefix(pattern); err == nil {
		ip, err := netip.ParseAddr(host)
		return err == nil && network.Contains(ip)
	}
	if domain, ok := strings.CutPrefix(pattern, "*."); ok {
		return strings.HasSuffix(host, "."+domain)
	}
	return pattern == host
}

// Cloud checks a resource such as s3://BUCKET.
func (p *Policy) Cloud(resource string) error {
	for _, pattern := range p.Allow.Cloud {
		if ok, _ := path.Match(strings.TrimSuffix(pattern, "/"), resource); ok { // a bad pattern matches nothing
			return nil
		}
	}
	return p.refuse(resource, "cloud", resource)
}

// Path checks where a path leads once its links are followed.
func (p *Policy) Path(name string) error {
	if target, err := p.resolveFile(name); err == nil {
		for _, folder := range p.Allow.Folders {
			if folder, err := p.resolveFolder(folder); err == nil && within(folder, target) {
				return nil
			}
		}
	}
	// The message is made from the name alone, so it tells nothing of the disk.
	if !filepath.IsAbs(name) {
		return udx.Usagef("SQL may not use the path %s; give a full path, in a folder under sidecar.allow.folders", name)
	}
	return p.refuse(fmt.Sprintf("the path %s, or the place that it links to", name), "folders", filepath.Dir(name))
}

func (p *Policy) resolveFile(name string) (string, error) {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return resolve(name)
	}
	parent, last := filepath.Split(name)
	folder, err := p.resolveFolder(parent)
	return filepath.Join(folder, last), err
}

func (p *Policy) resolveFolder(name string) (string, error) {
	if target, ok := p.folders.Load(name); ok {
		return target.(string), nil
	}
	target, err := resolve(name)
	if err == nil {
		p.folders.Store(name, target)
	}
	return target, err
}

func within(folder, target string) bool {
	relative, err := filepath.Rel(folder, target)
	return err == nil && filepath.IsLocal(relative)
}

// resolve follows the links in as much of a path as exists. It does not clean
// the path first, since ".." after a link is not the folder before it.
func resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = dir + "/" + name
	}
	target, err := filepath.EvalSymlinks(name)
	parent, last := filepath.Split(strings.TrimRight(name, "/"))
	if !errors.Is(err, fs.ErrNotExist) || last == ".." {
		return target, err
	}
	if _, statErr := os.Lstat(parent + last); statErr == nil {
		return "", err // a link to nothing, which could lead anywhere later
	}
	target, err = resolve(parent)
	return filepath.Join(target, last), err
}

// Param checks a value that SQL gives to a parameter.
func (p *Policy) Param(param udx.Param, value string) error {
	switch param.Access {
	case udx.OwnerOnly:
		return udx.Usagef("SQL may not set %s; set it in a named connection in %s", param.Name, cmp.Or(p.File, "the config file"))
	case udx.ReadsFiles:
		paths := []string{value}
		if param.Type() == "list" {
			paths = nil
			if err := (udx.Param{Value: &paths}).Set(value); err != nil {
				return err
			}
		}
		for _, name := range paths {
			if err := p.Path(name); err != nil {
				return fmt.Errorf("%s: %w", param.Name, err)
			}
		}
	}
	return nil
}
