package verticatest

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"database/sql"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The stand-in's one login and database.
const (
	User     = "dbadmin"
	Password = "v-s3cret"
	Database = "test"
)

// Options vary a stand-in.
type Options struct {
	// Login is "sha512", which is the default, "md5" or "cleartext".
	Login string
	NoTLS bool
	// Serializable is a server with that default, where the stand-in takes no COPY.
	Serializable bool
	// Old is a server of version 11.1, which has no LOCK TABLE and no namespaces.
	Old bool
}

// Fault makes the next statement that holds Match go wrong. Package faultproxy
// breaks connections.
type Fault struct {
	Match string
	// Refuse, if set, is the SQLSTATE that the statement fails with.
	Refuse string
	// Message, if set, is the text of that failure.
	Message string
	// RollsBack has that failure undo the whole transaction, and not only its statement.
	RollsBack bool
	// LoseRows makes a COPY drop that many rows with no error.
	LoseRows int
}

// Server is a running stand-in.
type Server struct {
	// URL holds the login, and has no query.
	URL, Address string
	// CAFile holds the certificate, which is for 127.0.0.1.
	CAFile string

	options Options
	tls     *tls.Config
	store   *sql.DB

	withheld sync.Map // of privileges

	mu         sync.Mutex
	schemas    map[string]string // as written, by folded name
	tables     map[string]*table // by id; a table is replaced, never changed
	faults     []Fault
	statements []string
	logins     int
	rewritten  int64
	// tablesMade numbers the tables.
	tablesMade int
}

// Start runs a stand-in on loopback until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	s := &Server{
		options: options, CAFile: filepath.Join(dir, "ca.pem"),
		schemas: map[string]string{"public": "public", "v_catalog": "v_catalog", "v_monitor": "v_monitor"}, tables: map[string]*table{},
	}
	must(s.makeCertificate())
	registerFunctions.Do(addFunctions)
	var err error
	s.store, err = sql.Open("sqlite", filepath.Join(dir, "store")+"?_pragma=busy_timeout(60000)&_pragma=journal_mode(wal)&_pragma=synchronous(off)")
	must(err)
	s.store.SetMaxIdleConns(0) // a session's temporary tables and transaction end with it
	must(s.createCatalog())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	s.Address = listener.Addr().String()
	s.URL = fmt.Sprintf("vertica://%s:%s@%s/%s", User, Password, s.Address, Database)

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer client.Close()
				defer context.AfterFunc(ctx, func() { client.Close() })()
				s.serve(client)
			})
		}
	})
	t.Cleanup(func() {
		stop()
		listener.Close()
		running.Wait()
		s.store.Close()
	})
	return s
}

func (s *Server) makeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Vertica stand-in"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	s.tls = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return os.WriteFile(s.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600)
}

func (s *Server) version() string {
	if s.options.Old {
		return "11.1.1-0"
	}
	return "24.4.0-0"
}

// Inject adds a fault, which strikes once.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, f)
}

// Statements returns all the SQL that clients have sent.
func (s *Server) Statements() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.statements)
}

// Logins returns how many sessions there have been.
func (s *Server) Logins() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logins
}

// Rewritten returns how many rows UPDATEs have rewritten. Each leaves a delete vector.
func (s *Server) Rewritten() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rewritten
}

// record notes a statement, and returns the fault that awaits it, if any.
func (s *Server) record(statement string) (f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.statements = append(s.statements, statement)
	if i := slices.IndexFunc(s.faults, func(f Fault) bool { return strings.Contains(statement, f.Match) }); i >= 0 {
		f = s.faults[i]
		s.faults = slices.Delete(s.faults, i, i+1)
	}
	return f
}
