package hbasetest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
)

// Fault is something that goes wrong with one request.
type Fault string

// These faults happen to the real gateway.
const (
	// Lost does the work and then cuts the connection.
	Lost Fault = "lost"
	// Forgotten is a scanner that the gateway no longer has, as after a restart.
	Forgotten Fault = "forgotten"
	// FalseEnd is an I/O error in the region server's next scan, which a scanner reports as the end.
	FalseEnd Fault = "false end"
)

// These are answered in the gateway's place, since it cannot be made to give them for one request.
const (
	// Unavailable is a 503, with nothing done.
	Unavailable Fault = "unavailable"
	// Expired is a scanner whose lease at the region server has run out.
	Expired Fault = "expired"
	// Forbidden is a gateway that is read-only.
	Forbidden Fault = "forbidden"
)

var refusals = map[Fault]int{
	Unavailable: http.StatusServiceUnavailable,
	Expired:     http.StatusInternalServerError,
	Forbidden:   http.StatusForbidden,
}

// The operations that a hook is told of, besides HTTP's methods.
const (
	// Page is a GET on a scanner.
	Page = "page"
	// Write is a PUT of rows.
	Write = "write"
)

// proxy stands between one test and the gateway.
type proxy struct {
	forward *httputil.ReverseProxy
	// failOnce makes the region server's next scan fail.
	failOnce func()

	mu       sync.Mutex
	hook     func(operation string, r *http.Request) Fault
	struck   map[Fault]int
	scanners map[string]bool
}

func newProxy(gateway string, failOnce func()) *proxy {
	p := &proxy{failOnce: failOnce, struck: map[Fault]int{}, scanners: map[string]bool{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: gateway}) },
		ModifyResponse: p.countScanners,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		// On a reused connection net/http may repeat a GET, which would skip a scanner's page.
		Transport: &http.Transport{DisableKeepAlives: true},
	}
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault := p.choose(r)
	if status, refused := refusals[fault]; refused {
		w.WriteHeader(status)
		return
	}
	switch fault {
	case Lost:
		p.forward.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	case Forgotten:
		p.forward.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodDelete, r.URL.Path, nil))
	case FalseEnd:
		p.failOnce()
	}
	p.forward.ServeHTTP(w, r)
}

func (p *proxy) choose(r *http.Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hook == nil {
		return ""
	}
	operation := r.Method
	switch {
	case r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/scanner/"):
		operation = Page
	case r.Method == http.MethodPut && !strings.HasSuffix(r.URL.Path, "/scanner"):
		operation = Write
	}
	fault := p.hook(operation, r)
	p.struck[fault]++
	return fault
}

func (p *proxy) countScanners(reply *http.Response) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch location := reply.Header.Get("Location"); {
	case strings.Contains(location, "/scanner/"):
		p.scanners[path.Base(location)] = true
	case reply.Request.Method == http.MethodDelete && reply.StatusCode == http.StatusOK:
		delete(p.scanners, path.Base(reply.Request.URL.Path))
	}
	return nil
}

// OnRequest lets hook choose each request's fault, one request at a time, until
// the test next calls Rows.
func (g *Gateway) OnRequest(hook func(operation string, r *http.Request) Fault) {
	g.proxy.mu.Lock()
	defer g.proxy.mu.Unlock()
	g.proxy.hook = hook
}

// Struck says how often a fault has.
func (g *Gateway) Struck(fault Fault) int {
	g.proxy.mu.Lock()
	defer g.proxy.mu.Unlock()
	return g.proxy.struck[fault]
}

// OpenScanners counts those that nobody has deleted.
func (g *Gateway) OpenScanners() int {
	g.proxy.mu.Lock()
	defer g.proxy.mu.Unlock()
	return len(g.proxy.scanners)
}

// Corrupt makes every scan meet an I/O error at the row, as a damaged store file would.
func (g *Gateway) Corrupt(key string) { g.control("corrupt", key) }

// DisableDuringFirst takes the table offline before the first request of an
// operation, and brings it back before the second.
func (g *Gateway) DisableDuringFirst(operation string) {
	actions := []string{"disable", "enable"}
	g.OnRequest(func(current string, _ *http.Request) Fault {
		if current == operation && len(actions) > 0 {
			g.control(actions[0])
			actions = actions[1:]
		}
		return ""
	})
}
