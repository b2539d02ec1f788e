package dbms

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// ConnectTimeout bounds the wait for a server to let a connection in.
const ConnectTimeout = 30 * time.Second

// Location is a native or JDBC URL, taken apart.
type Location struct {
	// Scheme is in lower case, without "jdbc:".
	Scheme string
	JDBC   bool
	// Hosts are as written, with or without their ports.
	Hosts []string
	// Database is the URL's path. For SQLite, Vertica and Oracle's JDBC URLs,
	// which their dialects read, it is all that follows the scheme.
	Database       string
	User, Password string
	// SearchPath, which a dialect may set, decides what a bare table's name means.
	SearchPath string
	// Guard, if set, must allow each host and file, and nothing may be taken
	// from the environment.
	Guard udx.Guard

	properties map[string]string
	// labels name the properties in messages. What follows a password may be a
	// part of it, so it has only a number.
	labels      map[string]string
	hasPassword bool
}

// The message holds no part of the URL, since any part may be a password.
func malformed() error {
	return udx.Usagef("cannot read the source's URL: write SCHEME://USER:PASSWORD@HOST:PORT/DATABASE; %s", secret.Advice)
}

// ParseLocation takes a URL apart.
func ParseLocation(text string) (*Location, error) {
	l := &Location{properties: map[string]string{}, labels: map[string]string{}}
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), ":")
	l.JDBC = strings.EqualFold(scheme, "jdbc")
	if l.JDBC {
		scheme, rest, _ = strings.Cut(rest, ":")
	}
	l.Scheme = strings.ToLower(scheme)
	if l.Scheme == "sqlite" || l.Scheme == "vertica" || l.JDBC && l.Scheme == "oracle" {
		l.Database = rest
		return l, nil
	}
	rest, ok := strings.CutPrefix(rest, "//")
	if !ok && (!l.JDBC || l.Scheme != "postgresql") {
		return nil, malformed()
	}
	if !ok {
		rest = "/" + rest // jdbc:postgresql:DATABASE
	}
	return l, l.ParseAddress(rest)
}

// ParseAddress reads what follows a URL's "//".
func (l *Location) ParseAddress(rest string) error {
	var err error
	if l.Scheme == "hive2" {
		rest = strings.Replace(rest, "?", ";", 1) // a second list follows
	}
	if l.JDBC && l.Scheme == "sqlserver" || l.Scheme == "hive2" {
		if secret.AmbiguousAddress(strings.ReplaceAll(rest, ";", "?")) {
			return malformed()
		}
		var list string
		rest, list, _ = strings.Cut(rest, ";")
		l.hasPassword = strings.Contains(rest, "password")
		if err = l.parseList(list); err != nil {
			return err
		}
	}
	if secret.AmbiguousAddress(rest) {
		return malformed()
	}
	rest, query, _ := strings.Cut(rest, "?")
	for pair := range strings.SplitSeq(query, "&") {
		key, v, _ := strings.Cut(pair, "=")
		if err = l.set(unescape(key), unescape(v)); err != nil {
			return err
		}
	}
	hosts, path, _ := strings.Cut(rest, "/")
	if strings.Contains(path, "@") {
		return malformed()
	}
	if at := strings.LastIndexByte(hosts, '@'); at >= 0 {
		user, password, _ := strings.Cut(hosts[:at], ":")
		l.User, l.Password, hosts = unescape(user), unescape(password), hosts[at+1:]
	}
	for host := range strings.FieldsFuncSeq(hosts, func(r rune) bool { return r == ',' }) {
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
			if _, err := strconv.ParseUint(host[colon+1:], 10, 16); err != nil {
				return malformed()
			}
		}
		l.Hosts = append(l.Hosts, unescape(host))
	}
	l.Database = unescape(path)
	l.Override(&l.User, "user", "username", "user id")
	l.Override(&l.Password, "password")
	return nil
}

// unescape leaves alone a text whose % signs are not escapes, as JDBC drivers do.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// parseList reads properties that end in semicolons. A value in braces may hold
// semicolons, and doubles its closing braces.
func (l *Location) parseList(list string) error {
	for list != "" {
		end := strings.IndexByte(list+";", ';')
		key, v, _ := strings.Cut(list[:end], "=")
		if strings.HasPrefix(v, "{") {
			start := len(key) + len("={")
			length := strings.IndexByte(strings.ReplaceAll(list[start:], "}}", "  "), '}')
			if length < 0 {
				return malformed()
			}
			v, end = strings.ReplaceAll(list[start:start+length], "}}", "}"), start+length+1
		}
		if err := l.set(key, v); err != nil {
			return err
		}
		list = strings.TrimPrefix(list[end:], ";")
	}
	return nil
}

func (l *Location) set(key, v string) error {
	key = strings.ToLower(strings.TrimSpace(key))
	if strings.Contains(key, "@") {
		return malformed()
	}
	if old, ok := l.properties[key]; ok && old != v {
		return udx.Usagef("the source's URL gives the property %s two values", l.labels[key])
	}
	if key == "" {
		return nil
	}
	l.properties[key], l.labels[key] = v, strconv.Quote(key)
	if l.hasPassword {
		l.labels[key] = "number " + strconv.Itoa(len(l.labels))
	}
	l.hasPassword = l.hasPassword || strings.Contains(key+v, "password")
	return nil
}

// Override takes a property by any of its lower-case names, and stores it in
// setting if it is there.
func (l *Location) Override(setting *string, names ...string) {
	for _, name := range names {
		if v, ok := l.properties[name]; ok {
			*setting = v
			delete(l.properties, name)
		}
	}
}

// Take returns a property and marks it as understood.
func (l *Location) Take(names ...string) (v string) {
	l.Override(&v, names...)
	return v
}

// Choose takes a property that has a few values, in any case, and returns the
// meaning of the one that it has.
func Choose[T any](l *Location, name string, absent T, meanings map[string]T) (T, error) {
	v, ok := l.properties[name]
	if !ok {
		return absent, nil
	}
	delete(l.properties, name)
	meaning, ok := meanings[strings.ToLower(v)]
	if !ok {
		choices := slices.DeleteFunc(slices.Sorted(maps.Keys(meanings)), func(s string) bool { return s == "" })
		return absent, udx.Usagef("%s cannot be %q in the source's URL: choose from %s", name, v, strings.Join(choices, ", "))
	}
	return meaning, nil
}

// Switch is Choose for a property that is true or false.
func Switch[T any](l *Location, name string, absent, on, off T) (T, error) {
	return Choose(l, name, absent, map[string]T{"": on, "true": on, "1": on, "false": off, "0": off})
}

// CheckRest refuses the properties that nobody took, if they may bear on
// security or on which data is read. It warns of the others, which tune other drivers.
func (l *Location) CheckRest(log *slog.Logger) error {
	weighty := []string{
		"ssl", "tls", "cert", "trust", "crypt", "cipher", "key", "secur", "integrity", "wallet", "auth", "pass", "token", "krb",
		"kerberos", "gss", "sasl", "principal", "proxy", "factory", "host", "server_", "discovery", "schema", "catalog", "init", "variable",
	}
	for _, name := range slices.Sorted(maps.Keys(l.properties)) {
		if l.Guard != nil || slices.ContainsFunc(weighty, func(word string) bool { return strings.Contains(name, word) }) {
			return udx.Usagef("the source's URL has the property %s, which rowchute cannot honour; docs/sql.md lists those that it can", l.labels[name])
		}
		log.Warn("ignoring a property of the source's URL", "property", strings.Trim(l.labels[name], `"`))
	}
	return nil
}

// DefaultPort gives each host a port, and a location with none the host localhost.
func (l *Location) DefaultPort(port string) {
	if len(l.Hosts) == 0 {
		l.Hosts = []string{"localhost"}
	}
	for i, host := range l.Hosts {
		if _, _, err := net.SplitHostPort(host); err != nil {
			l.Hosts[i] = net.JoinHostPort(strings.Trim(host, "[]"), port)
		}
	}
}

// Allow asks the guard about a host and port, or about a Unix socket.
func (l *Location) Allow(network, address string) error {
	if network == "unix" {
		return l.AllowFiles(address)
	}
	if l.Guard == nil {
		return nil
	}
	return l.Guard.Host(address)
}

// AllowFiles asks the guard about each path that is not empty.
func (l *Location) AllowFiles(paths ...string) error {
	for _, path := range paths {
		if l.Guard != nil && path != "" {
			if err := l.Guard.Path(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// DialContext connects to an address that the guard allows. Drivers dial through
// it, so that a server's redirect is checked too.
func (l *Location) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if err := l.Allow(network, address); err != nil {
		return nil, err
	}
	return (&net.Dialer{Timeout: ConnectTimeout}).DialContext(ctx, network, address)
}
