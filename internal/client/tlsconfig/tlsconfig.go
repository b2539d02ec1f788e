// Package tlsconfig makes a client's TLS settings from files.
package tlsconfig

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/rowchute/rowchute/udx"
)

// Check is how much of a server's certificate is checked.
type Check int

// The checks, from the weakest.
const (
	// Nothing is checked, unless an authority is named; then the Signer is.
	Nothing Check = iota
	Signer
	SignerAndName
)

// Files are in PEM, and each is optional. The key may be in the certificate's file.
type Files struct{ Authority, Certificate, Key string }

// Config returns the settings for a connection to host.
func (f Files) Config(host string, check Check) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: check < SignerAndName}
	if f.Authority != "" {
		pem, err := os.ReadFile(f.Authority)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, udx.Usagef("%s holds no certificate in PEM; export one from a Java key store with keytool -exportcert -rfc", f.Authority)
		}
	}
	if f.Certificate != "" || f.Key != "" {
		pair, err := tls.LoadX509KeyPair(f.Certificate, cmp.Or(f.Key, f.Certificate))
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if check == Signer || check == Nothing && f.Authority != "" {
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
