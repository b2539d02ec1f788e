package fileset

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rowchute/rowchute/udx"
)

// interceptor answers a request in S3's place, or has the real server do so.
type interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// intercept sends the requests of later loads through a proxy.
func intercept(t *testing.T, handle interceptor) {
	target, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	must(t, err)
	server := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(proxy.Close)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
}

func completesData(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") && strings.HasSuffix(r.URL.Path, ".txt")
}

// unclearReplies are how a reply may go on after its status 200.
var unclearReplies = map[string]func(http.ResponseWriter){
	"no result": func(w http.ResponseWriter) { fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?>   `) },
	"an error":  func(w http.ResponseWriter) { fmt.Fprint(w, "<Error><Code>InternalError</Code></Error>") },
	"cut": func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "500")
		fmt.Fprint(w, "<CompleteMultipartUploadResult>")
	},
}

func TestAnUnclearCompletionIsLookedInto(t *testing.T) {
	for name, reply := range unclearReplies {
		for _, path := range []string{"x.txt", "x.txt/"} {
			t.Run(name+" for "+path, func(t *testing.T) {
				p := inS3(t)
				s := Settings{Path: p.root + path}
				must(t, run(t, s, udx.Append, rowsOf("", "a", []any{"old"})))
				var arrives atomic.Bool
				intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
					if !completesData(r) {
						server.ServeHTTP(w, r)
						return
					}
					if arrives.Load() {
						server.ServeHTTP(httptest.NewRecorder(), r)
					}
					reply(w)
				})

				err := run(t, s, udx.Replace, rowsOf("", "a", []any{"lost"}))
				if err == nil || errors.Is(err, udx.ErrCommitUnknown) {
					t.Errorf("a completion that never arrived gave: %v", err)
				}
				p.expect(t, path+" a:old")

				arrives.Store(true)
				must(t, run(t, s, udx.Replace, rowsOf("", "a", []any{"new"})))
				p.expect(t, path+" a:new")
			})
		}
	}
}

func TestACompletionThatCannotBeLookedIntoIsUnknown(t *testing.T) {
	p := inS3(t)
	var down atomic.Bool
	intercept(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case down.Load():
			w.WriteHeader(http.StatusForbidden)
		case completesData(r):
			down.Store(true)
			server.ServeHTTP(httptest.NewRecorder(), r)
			unclearReplies["cut"](w)
		default:
			server.ServeHTTP(w, r)
		}
	})
	err := run(t, Settings{Path: p.root + "x.txt"}, udx.Append, rowsOf("", "a", []any{"1"}))
	if !errors.Is(err, udx.ErrCommitUnknown) {
		t.Errorf("got: %v", err)
	}
}

func TestOnlyOneLoadTakesOverADeadJournal(t *testing.T) {
	p := inS3(t)
	var journals [3]journal
	for i := range journals {
		l, err := prepare(t, Settings{Path: p.root + "x.txt/"}, udx.Append)
		must(t, err)
		journals[i] = l.journal
	}
	paused, fast, slow := journals[0], journals[1], journals[2]
	must(t, paused.claim(t.Context()))
	found, err := slow.store.readJournal(t.Context(), slow.name)
	must(t, err)

	fast.store = expired{fast.store}
	must(t, fast.claim(t.Context()))
	live := p.files()[fast.name]
	if err := slow.takeOver(t.Context(), found); !errors.Is(err, errTaken) {
		t.Errorf("the slower load got: %v", err)
	}
	if err := paused.rewrite(t.Context(), cleanup{}); !errors.Is(err, errTaken) {
		t.Errorf("the load that was taken for dead got: %v", err)
	}
	if now := p.files()[fast.name]; now != live || !strings.Contains(now, fast.owner) {
		t.Errorf("the live journal was %q, and is %q", live, now)
	}
}
