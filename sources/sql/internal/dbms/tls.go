package dbms

import (
	"crypto/tls"

	"github.com/rowchute/rowchute/internal/client/tlsconfig"
	"github.com/rowchute/rowchute/udx"
)

// Security is how much a connection asks of TLS.
type Security int

// The levels, from the weakest.
const (
	Plain Security = iota
	// Preferred and Encrypted check no certificate.
	Preferred
	Encrypted
	// Signed checks who signed the server's certificate, and Verified its name too.
	Signed
	Verified
)

// TLS is a URL's TLS properties.
type TLS struct {
	Security
	tlsconfig.Files
}

// Config returns the settings for one host, or nil for no TLS.
func (t TLS) Config(l *Location, host string) (*tls.Config, error) {
	if t.Security == Plain && t.Authority+t.Certificate+t.Key != "" {
		return nil, udx.Usagef("the source's URL names a certificate but leaves TLS off")
	}
	if err := l.AllowFiles(t.Authority, t.Certificate, t.Key); err != nil || t.Security == Plain {
		return nil, err
	}
	return t.Files.Config(host, map[Security]tlsconfig.Check{Signed: tlsconfig.Signer, Verified: tlsconfig.SignerAndName}[t.Security])
}
