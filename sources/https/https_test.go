package https_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowchute/rowchute/sources/https"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

var text = func() string {
	var b strings.Builder
	for i := range 20000 {
		fmt.Fprintln(&b, i)
	}
	return b.String()
}()

// serve answers the nth request with the nth handler, or else the last. It
// returns a source whose URL holds two secrets.
func serve(t *testing.T, handlers ...http.HandlerFunc) *https.Source {
	var n atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(n.Add(1)), len(handlers))-1](w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	s := https.New()
	s.URL = strings.Replace(server.URL, "//", "//user:hunter2@", 1) + "/feeds/rates.xml.gz?sig=hunter2"
	s.TLS = server.Client().Transport.(*http.Transport).TLSClientConfig
	return s
}

func whole(etag string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	}
}

// partial sends the first n bytes under the given headers, and then breaks the
// connection, or stalls if one of them is Stall.
func partial(n int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		_, _ = io.WriteString(w, text[:n])
		w.(http.Flusher).Flush()
		if w.Header().Get("Stall") != "" {
			<-r.Context().Done()
		}
		if n < len(text) {
			panic(http.ErrAbortHandler)
		}
	}
}

func answer(status int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
	}
}

var length = fmt.Sprint(len(text))

func TestContract(t *testing.T) {
	s := serve(t, whole(`"1"`))
	udxtest.Source(t, func() udx.Source { return s })
}

func TestSecretsReachOnlyTheServer(t *testing.T) {
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "hunter2")
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.RawQuery != "sig=hunter2" {
			t.Errorf("the server got %q and %q", password, r.URL.RawQuery)
		}
		http.Redirect(w, r, "https://"+r.Host+"/moved", http.StatusFound)
	}, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); r.Referer() != "" || password != "hunter2" {
			t.Errorf("the redirect to the same host carried %q and %q", r.Referer(), password)
		}
		whole(`"1"`)(w, r)
	})
	s.URL, s.FileColumn = strings.Replace(s.URL, ":hunter2", "", 1), "file"
	feed, err := s.Open(t.Context(), udx.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	out := new(udxtest.Recorder)
	if err := feed.Read(t.Context(), "", out); err != nil {
		t.Fatal(err)
	}
	got, d := out.Streams[0], feed.Describe()
	if !strings.HasSuffix(got.Name, "/feeds/rates.xml.gz") || strings.Contains(got.Name, "@") || string(got.Constants[0].Value) != got.Name || d.Name != "rates" || d.Bytes != int64(len(text)) {
		t.Errorf("the stream is %s, described as %+v", got.Name, d)
	}
}

func TestARetryWaitsAsLongAsTheServerAsks(t *testing.T) {
	start := time.Now()
	s := serve(t, answer(429, "Retry-After", "1"), func(w http.ResponseWriter, r *http.Request) {
		if time.Since(start) < time.Second {
			t.Error("the request came too soon")
		}
		whole(`"1"`)(w, r)
	})
	if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err != nil {
		t.Error(err)
	}
}

func TestNoContentIsAnEmptyFile(t *testing.T) {
	out, err := udxtest.Read(t.Context(), serve(t, answer(http.StatusNoContent)), udx.Request{})
	if err != nil || len(out.Streams[0].Data) > 0 {
		t.Errorf("got the error %v", err)
	}
}

func TestADownloadIsWholeOrFails(t *testing.T) {
	cut := partial(5000, "ETag", `"1"`, "Content-Length", length)
	for name, c := range map[string]struct {
		handlers []http.HandlerFunc
		want     string
	}{
		"cut":               {[]http.HandlerFunc{cut, whole(`"1"`)}, ""},
		"cut between parts": {[]http.HandlerFunc{partial(5000, "ETag", `"1"`), whole(`"1"`)}, ""},
		"stalled":           {[]http.HandlerFunc{partial(5000, "ETag", `"1"`, "Stall", "yes"), whole(`"1"`)}, ""},
		"busy":              {[]http.HandlerFunc{answer(503), answer(408), cut, answer(429), whole(`"1"`)}, ""},
		"no ranges":         {[]http.HandlerFunc{cut, partial(len(text), "ETag", `"1"`, "Content-Length", length)}, ""},
		"changed":           {[]http.HandlerFunc{cut, whole(`"2"`)}, "after 5000 bytes: it changed"},
		"no ETag":           {[]http.HandlerFunc{partial(5000), whole("")}, "no ETag"},
		"a weak ETag":       {[]http.HandlerFunc{partial(5000, "ETag", `W/"1"`), whole(`W/"1"`)}, "no ETag"},
		"the wrong range":   {[]http.HandlerFunc{cut, answer(206, "ETag", `"1"`, "Content-Range", "bytes 0-9/"+length)}, "another range"},
		"always cut":        {[]http.HandlerFunc{cut}, "the connection was closed"},
		"silent":            {[]http.HandlerFunc{func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}, "--download-timeout"},
		"no marked end":     {[]http.HandlerFunc{partial(len(text), "Transfer-Encoding", "identity")}, "does not mark the file's end"},
		"missing":           {[]http.HandlerFunc{answer(404)}, "404 Not Found"},
		"a downgrade":       {[]http.HandlerFunc{answer(302, "Location", "http://127.0.0.1:1/?sig=hunter2")}, "not encrypted"},
		"a bad redirect":    {[]http.HandlerFunc{answer(302, "Location", "/%zz?sig=hunter2")}, "not valid"},
		"a loop":            {[]http.HandlerFunc{answer(302, "Location", "/?sig=hunter2")}, "more than 10"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, c.handlers...)
			if name == "stalled" || name == "silent" {
				s.Timeout = time.Second
			}
			out, err := udxtest.Read(t.Context(), s, udx.Request{})
			if c.want == "" && (err != nil || string(out.Streams[0].Data) != text) {
				t.Errorf("the file is not whole: %v", err)
			}
			if c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2")) {
				t.Errorf("want %q, got: %v", c.want, err)
			}
		})
	}
}

func TestAnUnknownAuthorityIsRefused(t *testing.T) {
	s := serve(t, whole(`"1"`))
	s.TLS = nil
	if _, err := udxtest.Read(t.Context(), s, udx.Request{}); err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got: %v", err)
	}
}

func TestCancelEndsABlockedRead(t *testing.T) {
	feed, err := serve(t, partial(10, "Stall", "yes")).Open(t.Context(), udx.Request{})
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := feed.Read(ctx, "", new(udxtest.Recorder)); !errors.Is(err, context.Canceled) {
		t.Errorf("got: %v", err)
	}
}

func TestOnce(t *testing.T) {
	s := serve(t, whole(`"1"`), whole(`"1"`), whole(`"2"`), whole(""))
	s.Once = true
	ledger := new(udxtest.Ledger)
	for _, want := range []string{"1 <nil>", "0 <nil>", "has changed", "cannot tell"} {
		out, err := udxtest.Read(t.Context(), s, udx.Request{Ledger: ledger})
		if got := fmt.Sprint(len(out.Streams), err); !strings.Contains(got, want) {
			t.Errorf("want %q, got %s", want, got)
		}
		ledger.Commit()
	}
}

var errClosed = errors.New("this host is closed")

// firstHosts allows so many hosts, and no more.
type firstHosts struct {
	udx.Guard
	left *int
}

func (g firstHosts) Host(string) error {
	*g.left--
	if *g.left < 0 {
		return errClosed
	}
	return nil
}

func TestConfined(t *testing.T) {
	t.Setenv("ROWCHUTE_SOURCE_PASSWORD", "hunter2")
	for allowed := range 2 {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "" || r.URL.Path == "/moved" {
				t.Errorf("%s was requested, with the password %q", r.URL.Path, password)
			}
			http.Redirect(w, r, "/moved", http.StatusFound)
		})
		s.URL = strings.Replace(s.URL, ":hunter2", "", 1)
		s.Confine(firstHosts{left: &allowed})
		if _, err := udxtest.Read(t.Context(), s, udx.Request{}); !errors.Is(err, errClosed) {
			t.Errorf("got: %v", err)
		}
	}
}
