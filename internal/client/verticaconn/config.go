// Package verticaconn is a Vertica session. Vertica's Go driver logs in, with TLS
// verified unless the URL says otherwise; the statements then go over its socket
// from here. The driver would keep each whole result in a temporary file, take an
// error in reading that for the end of the rows, round decimals, rewrite the SQL,
// and notice neither a context nor an error until a COPY's input ends.
package verticaconn

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/udx"
)

// Config is what a URL says.
type Config struct {
	// Hosts are the HOST:PORTs to try, in order.
	Hosts                    []string
	User, Password, Database string
	// TLSMode is disable, prefer, require, verify-ca or verify-full. If empty, it
	// is prefer for a loopback address and verify-full for any other.
	TLSMode string
	// CAFile, CertFile and KeyFile are in PEM.
	CAFile, CertFile, KeyFile string
	// LoadBalance lets the server send the session to another host.
	LoadBalance bool
	// SearchPath lists schemas, with commas between them.
	SearchPath                  string
	Label, Workload, OAuthToken string
	// TOTP is a one-time code, for logins that need one.
	TOTP string
}

// tlsModes maps the Go driver's names, and those of Vertica's other clients, to the latter.
var tlsModes = map[string]string{
	"disable": "disable", "none": "disable", "prefer": "prefer", "require": "require", "server": "require",
	"verify-ca": "verify-ca", "verify-full": "verify-full", "server-strict": "verify-full",
}

// Parse reads a vertica:// or jdbc:vertica:// URL. Its errors quote no part that
// could be a password.
func Parse(location string) (*Config, error) {
	if prefix := "jdbc:"; len(location) > len(prefix) && strings.EqualFold(location[:len(prefix)], prefix) {
		location = location[len(prefix):]
	}
	malformed := udx.Usagef("a Vertica URL has the form vertica://USER@HOST:PORT/DATABASE; %s", secret.Advice)
	u, err := url.Parse(location)
	if err != nil || secret.Ambiguous(location) || u.Hostname() == "" || u.Fragment != "" || strings.ContainsAny(u.Path, "@;") {
		return nil, malformed
	}
	properties, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	// A message's mask would stop at the space.
	if err != nil || regexp.MustCompile(`(?i)(password|token)=[^&]*\s`).MatchString(u.RawQuery) {
		return nil, malformed
	}
	c := &Config{Hosts: []string{withPort(u.Host)}, User: u.User.Username(), Database: strings.TrimPrefix(u.Path, "/"), Label: "rowchute"}
	c.Password, _ = u.User.Password()
	var ssl, balance, backups string
	settings := map[string]*string{
		"user": &c.User, "password": &c.Password, "oauthaccesstoken": &c.OAuthToken, "totp": &c.TOTP,
		"tlsmode": &c.TLSMode, "ssl": &ssl, "tlscafile": &c.CAFile, "tlscertfile": &c.CertFile, "tlskeyfile": &c.KeyFile,
		"connectionloadbalance": &balance, "backupservernode": &backups,
		"searchpath": &c.SearchPath, "label": &c.Label, "clientlabel": &c.Label, "workload": &c.Workload,
	}
	for name, values := range properties {
		setting := settings[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
		if setting == nil && (strings.Contains(u.RawQuery, "@") || properties.Has("password")) {
			return nil, udx.Usagef("%w, and check the names of its properties", malformed)
		}
		if setting == nil {
			return nil, udx.Usagef("a Vertica URL has no property %q; it takes user, password, tlsmode, tls_cafile, tls_certfile, tls_keyfile, "+
				"search_path, backup_server_node, connection_load_balance, label, workload, oauth_access_token and totp", name)
		}
		*setting = values[len(values)-1]
	}
	for host := range strings.FieldsFuncSeq(backups, func(r rune) bool { return r == ',' || r == ' ' }) {
		c.Hosts = append(c.Hosts, withPort(host))
	}
	if c.LoadBalance, err = strconv.ParseBool(cmp.Or(balance, "false")); err != nil {
		return nil, udx.Usagef("connection_load_balance must be true or false")
	}
	if ssl != "" && c.TLSMode == "" {
		secure, err := strconv.ParseBool(ssl)
		if err != nil {
			return nil, udx.Usagef("ssl must be true or false")
		}
		c.TLSMode = map[bool]string{true: "verify-full", false: "disable"}[secure]
	}
	if c.TLSMode != "" {
		c.TLSMode = tlsModes[strings.ReplaceAll(strings.ToLower(c.TLSMode), "_", "-")]
		if c.TLSMode == "" {
			return nil, udx.Usagef("tlsmode must be disable, prefer, require, verify-ca or verify-full")
		}
	}
	if (c.TLSMode == "disable" || c.TLSMode == "prefer") && c.CAFile+c.CertFile+c.KeyFile != "" {
		return nil, udx.Usagef("tlsmode=%s would ignore the URL's certificate files; leave it out", c.TLSMode)
	}
	if c.User == "" && c.OAuthToken == "" {
		return nil, udx.Usagef("the Vertica URL names no user; write vertica://USER@HOST/DATABASE")
	}
	return c, nil
}

func withPort(host string) string {
	if _, _, err := net.SplitHostPort(host); err != nil {
		return net.JoinHostPort(strings.Trim(host, "[]"), "5433")
	}
	return host
}

// tlsMode settles the mode for one host.
func (c *Config) tlsMode(host string) string {
	loopback := host == "localhost" || net.ParseIP(host).IsLoopback()
	if c.TLSMode == "" && loopback && !c.LoadBalance && c.CAFile+c.CertFile+c.KeyFile == "" {
		return "prefer"
	}
	return cmp.Or(c.TLSMode, "verify-full")
}
