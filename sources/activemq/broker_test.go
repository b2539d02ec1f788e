package activemq

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/udx"
)

func TestURLs(t *testing.T) {
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "env")
	for _, c := range []struct{ url, queue, want string }{
		{"stomp://mq/queue/a.b", "", "[{mq:61613 false}] :env /queue/a.b false"},
		{"STOMP+SSL://u:p%2F@)@[::1],b:2/topic/a%20b", "", "[{[::1]:61614 true} {b:2 true}] u:p/@) /topic/a b true"},
		{"stomp://mq:1/orders", "", "[{mq:1 false}] :env /queue/orders false"},
		{"tcp://mq:61616?jms.userName=u&jms.password=p&wireFormat.x=1", "q", "[{mq:61616 false}] u:p /queue/q false"},
		{"failover:(tcp://a:1, ssl://b:2)?randomize=false", "/topic/t", "[{a:1 false} {b:2 true}] :env /topic/t true"},
		{"failover://(stomp://a:1)/queue/q", "", "[{a:1 false}] :env /queue/q true"},
	} {
		s := source(c.url)
		s.Queue = c.queue
		b, err := s.locate()
		must(t, err)
		if got := fmt.Sprintf("%v %s:%s %s %v", b.hosts, b.user, b.password, b.destination, b.failover); got != c.want {
			t.Errorf("%s gave %s, want %s", c.url, got, c.want)
		}
	}
	both := source("stomp://mq/queue/orders")
	both.Queue = "payroll"
	if b, err := both.locate(); !errors.As(err, new(*udx.UsageError)) {
		t.Errorf("two queues gave %+v, %v", b, err)
	}
	for _, bad := range []string{
		"stomp://mq", "stomp://mq/queue/", "stomp:mq", "stomp://u:hush/x@mq/queue/q", "stomp://u:12/hush@mq/queue/q", "stomp://u:hush%@mq/queue/q",
		"stomp://mq/queue/q?password=hush", "stomp://mq/queue/a,b", "stomp://mq/queue/a.>", "failover:(http://mq)/queue/q",
	} {
		if _, err := source(bad).locate(); !errors.As(err, new(*udx.UsageError)) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}

type onlyHost string

func (h onlyHost) Host(address string) error {
	if address != string(h) {
		return errors.New("not allowed: " + address)
	}
	return nil
}
func (onlyHost) Path(string) error  { return errors.ErrUnsupported }
func (onlyHost) Cloud(string) error { return errors.ErrUnsupported }

func TestConfinedSourceAsksForEachHostAndTakesNoPassword(t *testing.T) {
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "the owner's")
	s := source("stomp://u@a:1,b:2/queue/q")
	s.Confine(onlyHost("a:1"))
	if _, err := s.locate(); err == nil || err.Error() != "not allowed: b:2" {
		t.Errorf("got %v", err)
	}
	s.URL = "stomp://u@a:1/queue/q"
	if b, err := s.locate(); err != nil || b.password != "" {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestLoginOverTLS(t *testing.T) {
	on(t, brokers, func(t *testing.T) {
		b := testBroker(t)
		filled(t, 2)
		s := source("stomp+ssl://" + url.UserPassword(amqtest.User, amqtest.Password).String() + "@" + b.StompTLS + "/queue/" + t.Name())
		s.CAFile = b.Certificate
		var db store
		must(t, db.drain(t.Context(), s))
		db.want(t, numbered(2))
	})
}

func TestFailuresSayWhatToDo(t *testing.T) {
	on(t, classics, func(t *testing.T) {
		b := testBroker(t)
		for url, want := range map[string]string{
			"tcp://" + b.OpenWire + "/q":              `<transportConnector name="stomp"`,
			"stomp://" + b.StompTLS + "/q":            "want TLS",
			"stomp+ssl://" + b.StompTLS + "/q":        "--broker-ca-file",
			"stomp://tester:hush@" + b.Stomp + "/q":   "password is invalid",
			"stomp://" + b.Stomp + "/topic/t":         "--subscription",
			"stomp://" + b.Stomp + "/queue/selecting": "colour = = 1",
		} {
			s := source(url)
			s.Selector = "colour = = 1"
			if err := new(store).drain(t.Context(), s); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
				t.Errorf("%s gave %v, want %q", url, err, want)
			}
		}
	})
}
