// Package amqtest runs a private ActiveMQ broker, Classic or Artemis, on
// loopback, and sends it messages from a real JMS producer.
package amqtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"text/template"

	"github.com/go-stomp/stomp/v3"

	"github.com/rowchute/rowchute/internal/testenv"
)

const home = "/usr/share/activemq"

// ClassPath holds the JMS client.
const ClassPath = home + "/lib/*"

// The one account. The broker also lets in clients that give none.
const (
	User     = "tester"
	Password = "amq:s3cret"
)

// Need ends the test if the default broker is not installed.
func Need(t testing.TB) {
	t.Helper()
	Classic5.Need(t)
}

// Options vary a broker. The zero value is the broker as Debian ships it.
type Options struct {
	Kind Kind
	// Transform adds the libraries that turn map and object messages into XML.
	Transform bool
	// TLS adds a stomp+ssl connector.
	TLS bool
	// FullSpeed keeps Java's optimising compiler, which slows a short test down.
	FullSpeed bool
}

// Broker is a running broker with a persistent store. Queues named "policy.*"
// have a policy entry, which limits how much of them can be browsed.
type Broker struct {
	// Stomp, OpenWire and StompTLS are the connectors' hosts and ports. Artemis
	// speaks its own protocol on OpenWire's.
	Stomp, OpenWire, StompTLS string
	// Certificate is the PEM file that vouches for StompTLS.
	Certificate string

	dir     string
	options Options
	process *testenv.Process
}

// Start runs a new broker.
func Start(options Options) (*Broker, error) {
	dir, err := os.MkdirTemp("", "rowchute-activemq")
	if err != nil {
		return nil, err
	}
	options.Kind = cmp.Or(options.Kind, Classic5)
	b := &Broker{dir: dir, options: options}
	if err = b.prepare(); err == nil {
		err = b.Restart()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return b, nil
}

// New runs a broker until the test ends.
func New(t testing.TB, options Options) *Broker {
	t.Helper()
	cmp.Or(options.Kind, Classic5).Need(t)
	b, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Stop)
	return b
}

func (b *Broker) prepare() error {
	addresses := []*string{&b.Stomp, &b.OpenWire}
	if b.options.TLS {
		addresses = append(addresses, &b.StompTLS)
		if err := b.makeCertificate(); err != nil {
			return err
		}
	}
	for _, address := range addresses {
		port, err := testenv.FreePort()
		if err != nil {
			return err
		}
		*address = fmt.Sprint("127.0.0.1:", port)
	}
	if b.Kind() != Classic5 {
		launcher := embedded(string(b.Kind()) + "/Launcher.java")
		if err := os.WriteFile(filepath.Join(b.dir, "Launcher.java"), []byte(launcher), 0o600); err != nil {
			return err
		}
	} else if b.options.Transform {
		lib := filepath.Join(b.dir, "lib")
		err := errors.Join(os.Mkdir(lib, 0o700),
			os.Symlink("/usr/share/java/xstream.jar", filepath.Join(lib, "xstream.jar")),
			os.Symlink("/usr/share/java/jettison.jar", filepath.Join(lib, "jettison.jar")))
		if err != nil {
			return err
		}
	}
	file, err := os.Create(filepath.Join(b.dir, "broker.xml"))
	if err != nil {
		return err
	}
	values := map[string]any{"Broker": b, "User": User, "Password": Password, "Dir": b.dir}
	return errors.Join(template.Must(template.New("").Parse(b.Kind().settings())).Execute(file, values), file.Close())
}

func (b *Broker) makeCertificate() error {
	b.Certificate = filepath.Join(b.dir, "broker.pem")
	for _, args := range [][]string{
		{"-genkeypair", "-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"},
		{"-exportcert", "-rfc", "-file", b.Certificate},
	} {
		if out, err := b.command("keytool", append(args, "-keystore", "keys", "-storepass", "changeit")...).CombinedOutput(); err != nil {
			return fmt.Errorf("keytool: %w\n%s", err, out)
		}
	}
	return nil
}

func (b *Broker) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), name, args...)
	cmd.Dir = b.dir
	return cmd
}

// Restart kills the broker if it runs, and starts it on the same store and ports.
func (b *Broker) Restart() (err error) {
	b.Kill()
	args := []string{"-Xmx1g", "-XX:+UseSerialGC"}
	if b.Kind() == Classic5 {
		args = append(args, "-Dactivemq.home="+home, "-Dactivemq.base="+b.dir,
			"-jar", home+"/bin/activemq.jar", "start", "xbean:file:"+filepath.Join(b.dir, "broker.xml"))
	} else {
		args = append(args, "-cp", b.Kind().classPath(b.options.Transform), "Launcher.java", User, Password)
	}
	if !b.options.FullSpeed {
		args = append([]string{"-XX:TieredStopAtLevel=1"}, args...)
	}
	b.process, err = testenv.Start(b.command("java", args...), filepath.Join(b.dir, "log"), func() error {
		conn, err := stomp.Dial("tcp", b.Stomp)
		if err != nil {
			return err
		}
		return conn.Disconnect()
	})
	return err
}

// Kind says which broker this is.
func (b *Broker) Kind() Kind { return b.options.Kind }

// Log returns all that the broker has printed.
func (b *Broker) Log() string { return b.process.Log() }

// Kill ends the broker at once, as a crash would.
func (b *Broker) Kill() {
	if b.process != nil {
		b.process.Stop(syscall.SIGKILL)
	}
}

// Stop ends the broker and removes its store.
func (b *Broker) Stop() {
	b.Kill()
	_ = os.RemoveAll(b.dir) // it is a temporary folder
}

// URL is the location of a destination such as "/queue/orders".
func (b *Broker) URL(destination string) string { return "stomp://" + b.Stomp + destination }
