package dbms

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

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

// TLS is a URL's TLS properties. The files are in PEM.
type TLS struct {
	Security
	Authority, Certificate, Key string
}

// Config returns the settings for one host, or nil for no TLS.
func (t TLS) Config(l *Location, host string) (*tls.Config, error) {
	if t.Security == Plain && t.Authority+t.Certificate+t.Key != "" {
		return nil, udx.Usagef("the source's URL names a certificate but leaves TLS off")
	}
	if err := l.AllowFiles(t.Authority, t.Certificate, t.Key); err != nil || t.Security == Plain {
		return nil, err
	}
	config := &tls.Config{ServerName: host, InsecureSkipVerify: t.Security < Verified}
	if t.Authority != "" {
		pem, err := os.ReadFile(t.Authority)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, udx.Usagef("%s holds no certificate in PEM; export one from a Java key store with keytool -exportcert -rfc", t.Authority)
		}
	}
	if t.Certificate != "" || t.Key != "" {
		pair, err := tls.LoadX509KeyPair(t.Certificate, t.Key)
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if config.InsecureSkipVerify && (t.Security == Signed || t.Authority != "") {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}
