// Package config reads rowchute's config file: named connections, the jobs that
// rowchute serve runs, and its listeners.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rowchute/rowchute/udx"
)

// Version is the version of the file's format.
const Version = 1

// Config is a config file. The zero value is that of no file.
type Config struct {
	// Path is the file that was read, or "" if there is none.
	Path string `yaml:"-"`

	Version int `yaml:"version"`
	// Metrics is the address of /healthz and /metrics, or "off".
	Metrics     string                `yaml:"metrics"`
	Connections map[string]Connection `yaml:"connections"`
	Jobs        map[string]Job        `yaml:"jobs"`
	// Sidecar is nil where the file has no such section.
	Sidecar *Sidecar `yaml:"sidecar"`

	// scalars are all of the file's keys and values.
	scalars []string
}

// Load reads a config file. An empty path means the file that ROWCHUTE_CONFIG
// names, or else the first of defaultPaths that exists, or else no file.
// Secrets are not read until they are needed.
func Load(path string) (*Config, error) {
	if path == "" {
		path = find()
	}
	c := &Config{Path: path}
	if path == "" {
		return c, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, udx.Usagef("cannot read the config file: %w", err)
	}
	if err := c.decode(data); err != nil {
		return nil, udx.Usagef("%s: %s", path, explain(c.Redact(err.Error())))
	}
	return c, nil
}

// ErrNone is for those who need a config file where Load found none.
func ErrNone() error {
	return udx.Usagef("there is no config file; give --config, or write one of %s", strings.Join(defaultPaths(), ", "))
}

// defaultPaths are the places where Load looks, in order.
func defaultPaths() []string {
	const name = "rowchute.yaml"
	paths := []string{name}
	if dir, err := os.UserConfigDir(); err == nil {
		paths = append(paths, filepath.Join(dir, "rowchute", name))
	}
	return append(paths, filepath.Join("/etc/rowchute", name))
}

func find() string {
	if path := os.Getenv("ROWCHUTE_CONFIG"); path != "" {
		return path
	}
	for _, path := range defaultPaths() {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func (c *Config) decode(data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(&document{c})
	// A newer format is the cause of whatever else is wrong.
	if c.Version > Version {
		return fmt.Errorf("the file has version %d, and this rowchute reads version %d; upgrade rowchute", c.Version, Version)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if c.Version != Version {
		return fmt.Errorf("the file must start with the line \"version: %d\"", Version)
	}
	var second yaml.Node
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return errors.New("the file holds more than one YAML document; remove the \"---\" between them")
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.Connections)) {
		errs = append(errs, c.Connections[name].check(name))
		c.anchor(c.Connections[name].Params)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Jobs)) {
		job := c.Jobs[name]
		job.Name = name
		c.Jobs[name] = job
		errs = append(errs, job.check(name))
		c.anchor(job.Params)
	}
	if c.Sidecar != nil {
		errs = append(errs, c.Sidecar.complete(c.Connections))
	}
	return errors.Join(errs...)
}

// CheckParams reports, with its line, each parameter of a connection or a job
// that known does not accept.
func (c *Config) CheckParams(known func(name string) bool) error {
	var errs []error
	check := func(kind, owner, ownKeys string, p parameters) {
		for _, name := range slices.Sorted(maps.Keys(p.Params)) {
			if !known(name) {
				errs = append(errs, udx.Usagef("%s: line %d: unknown key%s in %s %s; "+
					"it takes %s and the parameters that \"rowchute plugins\" lists",
					c.Path, p.lines[name], showKey(name), kind, owner, ownKeys))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Connections)) {
		check("connection", name, "url, url_env, password_env, password_file", c.Connections[name].parameters)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Jobs)) {
		check("job", name, "from, to, cron, every, continuous, retries, timeout, password_file", c.Jobs[name].parameters)
	}
	return errors.Join(errs...)
}
