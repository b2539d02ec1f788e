package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// Connection is a location with a name. In the file it is a URL alone, or keys.
type Connection struct {
	address
	parameters
}

type address struct {
	URL          string `yaml:"url"`
	URLEnv       string `yaml:"url_env"`
	PasswordEnv  string `yaml:"password_env"`
	PasswordFile string `yaml:"password_file"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *Connection) UnmarshalYAML(node *yaml.Node) error {
	var keys struct {
		Address address              `yaml:",inline"`
		Rest    map[string]yaml.Node `yaml:",inline"`
	}
	if node.Kind == yaml.ScalarNode {
		keys.Address.URL = node.Value
	} else if err := node.Decode(&keys); err != nil {
		return err
	}
	c.address = keys.Address
	return c.read(node, keys.Rest)
}

func (c Connection) check(name string) error {
	var fault string
	switch {
	case strings.ContainsAny(name, "/@"):
		fault = "cannot have / or @ in its name"
	case count(c.URL != "", c.URLEnv != "") != 1:
		fault = "needs one of url and url_env"
	case c.Params["password"] != nil:
		fault = "takes its password from password_env or password_file"
	case c.PasswordEnv != "" && c.PasswordFile != "":
		fault = "can have only one of password_env and password_file"
	default:
		return nil
	}
	return c.fault("connection", name, fault)
}

// Resolve replaces each "@name" among a job's locations by that connection's
// URL, password included; "@name/more" adds to the URL's path. The parameters
// that it returns are the connections', overridden by params. Other locations
// pass through, and the arguments are not changed.
func (c *Config) Resolve(sources []string, to string, params map[string][]string) ([]string, string, map[string][]string, error) {
	locations := append(slices.Clone(sources), to)
	merged := map[string][]string{}
	for i, location := range locations {
		if !strings.HasPrefix(location, "@") {
			continue
		}
		passwordParam := "source_password_file"
		if i == len(sources) {
			passwordParam = "password_file"
		}
		resolved, own, err := c.resolve(location[1:], passwordParam)
		if err != nil {
			return nil, "", nil, udx.Usagef("%s: %w", location, err)
		}
		for name, values := range own {
			if other, taken := merged[name]; taken && params[name] == nil && !slices.Equal(other, values) {
				return nil, "", nil, udx.Usagef("%s and another connection of this job differ on %s; set it in the job", location, name)
			}
			merged[name] = values
		}
		locations[i] = resolved
	}
	maps.Copy(merged, params)
	return locations[:len(sources):len(sources)], locations[len(sources)], merged, nil
}

func (c *Config) resolve(reference, passwordParam string) (string, map[string][]string, error) {
	name, more, _ := strings.Cut(reference, "/")
	conn, found := c.Connections[name]
	switch {
	case !found && c.Path == "":
		return "", nil, ErrNone()
	case !found && len(c.Connections) == 0:
		return "", nil, fmt.Errorf(`%s has no such connection; add "%s: URL" under "connections:"`, c.Path, name)
	case !found:
		return "", nil, fmt.Errorf("%s has no such connection; it has %q", c.Path, slices.Sorted(maps.Keys(c.Connections)))
	}
	location, params := conn.URL, maps.Clone(conn.Params)
	var password string
	var err error
	if conn.URLEnv != "" {
		if location, err = variable(conn.URLEnv); err != nil {
			return "", nil, err
		}
	}
	if more != "" {
		// What is added stays in the path: it can neither climb out nor set options.
		if strings.ContainsAny(more, "?#;@") || slices.Contains(strings.Split(more, "/"), "..") {
			return "", nil, errors.New("only a plain path can follow a connection's name")
		}
		end := len(location)
		if query := strings.IndexByte(location, '?'); query >= 0 {
			end = query
		}
		location = strings.TrimSuffix(location[:end], "/") + "/" + more + location[end:]
	}
	switch file := conn.PasswordFile; {
	case conn.PasswordEnv != "":
		password, err = variable(conn.PasswordEnv)
	case file == "":
		return location, params, nil
	default:
		file = c.beside(file)
		password, err = secret.Password(file, "")
		if isJDBC(location) {
			params[passwordParam] = []string{file}
			return location, params, err
		}
	}
	if err != nil {
		return "", nil, err
	}
	location, err = withPassword(location, password)
	return location, params, err
}

// passwordFiles are the parameters that name one.
var passwordFiles = []string{"password_file", "source_password_file"}

// beside makes a relative path start at the config file's folder.
func (c *Config) beside(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

func (c *Config) anchor(params map[string][]string) {
	for _, name := range passwordFiles {
		for i, path := range params[name] {
			params[name][i] = c.beside(path)
		}
	}
}

// CheckPasswordFiles reports those among a job's parameters that cannot be read.
func CheckPasswordFiles(params map[string][]string) error {
	for _, name := range passwordFiles {
		for _, path := range params[name] {
			if _, err := secret.Password(path, ""); err != nil {
				return udx.Usagef("%s: %w", name, err)
			}
		}
	}
	return nil
}

func variable(name string) (string, error) {
	if value := os.Getenv(name); value != "" {
		return value, nil
	}
	if name != strings.ToUpper(name) || !regexp.MustCompile(`^\w+$`).MatchString(name) {
		return "", errors.New("its environment variable is not set; url_env and password_env take a name, not the value")
	}
	return "", fmt.Errorf("the environment variable %s is not set", name)
}

func isJDBC(location string) bool { return strings.HasPrefix(strings.ToLower(location), "jdbc:") }

// withPassword works on the text, since net/url refuses lists of hosts.
func withPassword(location, password string) (string, error) {
	escaped := strings.ReplaceAll(url.QueryEscape(password), "+", "%20")
	scheme, rest, found := strings.Cut(location, "://")
	switch strings.ToLower(scheme) {
	case "jdbc:postgresql", "jdbc:mysql", "jdbc:mariadb", "jdbc:vertica":
		if strings.Contains(rest, "?") {
			return location + "&password=" + escaped, nil
		}
		return location + "?password=" + escaped, nil
	}
	if isJDBC(location) {
		return "", errors.New("this kind of jdbc: URL takes password_file, not password_env")
	}
	if !found {
		return "", errors.New("this location takes no password")
	}
	hostEnd := strings.IndexAny(rest+"/", "/?")
	var user string
	if at := strings.LastIndexByte(rest[:hostEnd], '@'); at >= 0 {
		user, _, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	return scheme + "://" + user + ":" + escaped + "@" + rest, nil
}
