package amqtest

import (
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

// Kind is a broker and its release.
type Kind string

// The brokers. Classic5 is Debian's package, and the default. The others are jars
// from Maven Central, which the pom.xml in the folder of that name lists.
const (
	Classic5 Kind = "classic5"
	Classic6 Kind = "classic6"
	Artemis  Kind = "artemis"
)

//go:embed broker.xml Producer.java artemis/broker.xml */Launcher.java
var files embed.FS

// Need ends the test if the broker is not installed.
func (k Kind) Need(t testing.TB) {
	t.Helper()
	testenv.Need(t, "javac")
	if k == Classic5 {
		testenv.Need(t, home+"/bin/activemq.jar")
	} else {
		testenv.Need(t, testenv.Tool(string(k), "*-stomp-*.jar"))
	}
}

// classPath holds the broker and its JMS client. With transform, it also has the
// libraries that turn map and object messages into XML.
func (k Kind) classPath(transform bool) string {
	if k == Classic5 {
		return ClassPath
	}
	jars, _ := filepath.Glob(testenv.Tool(string(k), "*.jar")) // the pattern is valid
	jars = slices.DeleteFunc(jars, func(jar string) bool {
		return !transform && strings.HasPrefix(filepath.Base(jar), "xstream")
	})
	return strings.Join(jars, string(os.PathListSeparator))
}

// settings returns the template of the broker's configuration.
func (k Kind) settings() string {
	if k == Artemis {
		return embedded("artemis/broker.xml")
	}
	return embedded("broker.xml")
}

// producer returns the source of the JMS producer, for this broker's client.
func (k Kind) producer() string {
	source := embedded("Producer.java")
	if k != Classic5 {
		source = strings.ReplaceAll(source, "javax.jms", "jakarta.jms")
	}
	if k == Artemis {
		source = strings.ReplaceAll(source, "org.apache.activemq.", "org.apache.activemq.artemis.jms.client.")
	}
	return source
}

func embedded(name string) string {
	text, _ := files.ReadFile(name) // it is among those above
	return string(text)
}
