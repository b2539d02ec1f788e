package s3_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/internal/testenv/s3test"
	"github.com/rowchute/rowchute/sources/s3"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

func TestMain(m *testing.M) { s3test.Main(m) }

func source(url string) *s3.Source {
	s := s3.New()
	s.URL = url
	return s
}

// filled returns a bucket whose objects hold their own keys.
func filled(t *testing.T, keys ...string) *s3test.Bucket {
	b := s3test.New(t)
	for _, key := range keys {
		b.Put(key, []byte(key))
	}
	return b
}

func contents(out *udxtest.Recorder) string {
	var texts []string
	for _, s := range out.Streams {
		texts = append(texts, string(s.Data))
	}
	return strings.Join(texts, " ")
}

func TestContract(t *testing.T) {
	b := filled(t, "d/a", "d/b", "d/c", "d/e/f")
	udxtest.Source(t, func() udx.Source { return source(b.URL("d")) })
}

func TestLocations(t *testing.T) {
	b := filled(t, "in/a.xml", "in/b.csv", "in/sub/c.xml", "in/.d.xml", "in/_SUCCESS", "in2/e.xml", "x[1].csv", "x1.csv", "é +%20?.json.gz")
	b.Put("in/empty/", nil)
	for _, c := range []struct{ key, table, want string }{
		{"in", "in", "in/a.xml in/b.csv in/sub/c.xml"},
		{"in/", "in", "in/a.xml in/b.csv in/sub/c.xml"},
		{"in/*.xml", "in", "in/a.xml"},
		{"in/**/*.xml", "in", "in/a.xml in/sub/c.xml"},
		{"in/s*", "s", "in/sub/c.xml"},
		{"in*/{a,e}.xml", "in", "in/a.xml in2/e.xml"},
		{"x[1].csv", "x[1]", "x[1].csv"},
		{"x[0-9].csv", "x", "x1.csv"},
		{"é +%20?.json.gz", "é +%20?", "é +%20?.json.gz"},
		{"*.gz", b.Name, "é +%20?.json.gz"},
		{"", b.Name, "in/a.xml in/b.csv in/sub/c.xml in2/e.xml x1.csv x[1].csv é +%20?.json.gz"},
	} {
		feed, err := source(b.URL(c.key)).Open(t.Context(), udx.Request{})
		if err != nil {
			t.Fatal(err)
		}
		out := new(udxtest.Recorder)
		if err := feed.Read(t.Context(), "", out); err != nil || contents(out) != c.want || feed.Describe().Name != c.table {
			t.Errorf("%s gave %q for the table %s, and: %v", c.key, contents(out), feed.Describe().Name, err)
		}
		feed.Close()
	}
}

func TestAListingOfManyPages(t *testing.T) {
	b := s3test.New(t)
	for i := range 1001 {
		b.Put(fmt.Sprint("d/", i), []byte("x"))
	}
	feed, err := source(b.URL("d/")).Open(t.Context(), udx.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	if n := feed.Describe().Bytes; n != 1001 {
		t.Errorf("%d objects were listed", n)
	}
}

type noCloud struct{ udx.Guard }

func (noCloud) Cloud(resource string) error { return errors.New(resource + " is closed") }

func TestErrors(t *testing.T) {
	b := filled(t, "a")
	anonymous, confined := source(b.URL("a")), source(b.URL("a"))
	anonymous.Anonymous = true
	confined.Confine(noCloud{})
	for want, s := range map[string]*s3.Source{
		"no object matches " + b.URL("b"): source(b.URL("b")),
		"NoSuchBucket":                    source("s3://no-such-bucket/a"),
		"AWS_ACCESS_KEY_ID":               source("s3://key:hunter2@bucket/a"),
		"AccessDenied":                    anonymous,
		"s3://" + b.Name + " is closed":   confined,
	} {
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
	if _, err := udxtest.Read(t.Context(), source(b.URL("a")), udx.Request{}); err == nil || !strings.Contains(err.Error(), "SignatureDoesNotMatch") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a wrong key gave: %v", err)
	}
}

func TestOnce(t *testing.T) {
	b := filled(t, "d/a")
	ledger := new(udxtest.Ledger)
	load := func(key string) string {
		s := source(b.URL(key))
		s.Once = true
		out, err := udxtest.Read(t.Context(), s, udx.Request{Ledger: ledger})
		ledger.Commit()
		if err != nil {
			return err.Error()
		}
		return contents(out)
	}
	first := load("d/a")
	b.Put("d/a", []byte("d/a"))
	b.Put("d/b", []byte("d/b"))
	second := load("d")
	b.Put("d/a", []byte("new"))
	if third := load("d"); first != "d/a" || second != "d/b" || !strings.Contains(third, "d/a has changed") {
		t.Errorf("the loads gave %q, %q and %q", first, second, third)
	}
}

// interrupter is an Output that calls midway after each stream's first byte.
type interrupter struct {
	udx.Sink
	midway func()
	data   bytes.Buffer
}

func (o *interrupter) Parse(ctx context.Context, s udx.Stream) error {
	in, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := io.CopyN(&o.data, in, 1); err != nil {
		return err
	}
	o.midway()
	_, err = io.Copy(&o.data, in)
	return err
}

func TestABrokenDownload(t *testing.T) {
	b := s3test.New(t)
	data := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for name, c := range map[string]struct{ stall, replace bool }{"cut": {}, "stalled": {stall: true}, "replaced": {replace: true}} {
		t.Run(name, func(t *testing.T) {
			b.Put("big", data)
			proxy, endpoint := faultproxy.ForURL(t, b.Endpoint)
			s := source(b.URL("big"))
			s.AWS.Endpoint, s.Timeout = endpoint, 3*time.Second
			feed, err := s.Open(t.Context(), udx.Request{})
			if err != nil {
				t.Fatal(err)
			}
			defer feed.Close()
			struck := proxy.Set(faultproxy.Fault{FromServer: true, AfterBytes: 1 << 20, Stall: c.stall})
			out := &interrupter{midway: func() {
				if c.replace {
					b.Put("big", make([]byte, len(data)))
				}
			}}
			err = feed.Read(t.Context(), "", out)
			<-struck
			if c.replace && !strings.Contains(fmt.Sprint(err), "it changed") || !c.replace && (err != nil || !bytes.Equal(out.data.Bytes(), data)) {
				t.Errorf("%d of %d bytes, and: %v", out.data.Len(), len(data), err)
			}
		})
	}
}

// A store that knows only the first version of the listing answers in that.
func TestAListingThatCannotGoOnIsNoEnd(t *testing.T) {
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated><NextMarker>d/a</NextMarker><Contents><Key>d/a</Key></Contents></ListBucketResult>")
	}))
	defer store.Close()
	s3test.Isolate(t, store.URL)
	if _, err := source("s3://bucket/d/").Open(t.Context(), udx.Request{}); err == nil || !strings.Contains(err.Error(), "cannot list all") {
		t.Errorf("got the error %v", err)
	}
}

func TestAGlobInADirectoryBucket(t *testing.T) {
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch prefix := r.URL.Query().Get("prefix"); {
		case r.URL.Query().Has("session"):
			fmt.Fprint(w, "<CreateSessionResult><Credentials><AccessKeyId>a</AccessKeyId><SecretAccessKey>b</SecretAccessKey>"+
				"<SessionToken>c</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></CreateSessionResult>")
		case r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		case prefix == "d/":
			fmt.Fprint(w, "<ListBucketResult><Contents><Key>d/other</Key><Size>10</Size></Contents>"+
				"<Contents><Key>d/orders-1</Key><Size>1</Size></Contents></ListBucketResult>")
		case strings.HasSuffix(prefix, "/"):
			fmt.Fprint(w, "<ListBucketResult/>")
		default:
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	defer store.Close()
	s3test.Isolate(t, store.URL)
	feed, err := source("s3://feeds--use1-az4--x-s3/d/orders-*").Open(t.Context(), udx.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	if size := feed.Describe().Bytes; size != 1 {
		t.Errorf("the objects found have %d bytes, want the 1 of d/orders-1", size)
	}
}
