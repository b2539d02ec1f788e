package sqlload_test

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// proxied returns the database as seen through a proxy, which can read what passes.
func (db database) proxied() (*faultproxy.Proxy, database) {
	u, err := url.Parse(db.url)
	db.must(err)
	query := u.Query()
	query.Set(map[string]string{"postgres": "sslmode", "vertica": "tlsmode"}[db.kind], "disable")
	u.RawQuery = query.Encode()
	var proxy *faultproxy.Proxy
	proxy, db.url = faultproxy.ForURL(db, u.String())
	return proxy, db
}

// commit matches COMMIT as a whole statement.
const commit = "\x0bCOMMIT\x00"

func TestDroppedConnections(t *testing.T) {
	eachServer(t, func(db database) {
		old, fresh := numbered(3, "old"), numbered(40000, "new")
		db.load(db.notes(), udx.Append, old)
		proxy, far := db.proxied()
		for _, mode := range allModes {
			for _, fault := range []faultproxy.Fault{{Match: "COPY "}, {AfterBytes: 200000}, {Match: "COPY", FromServer: true}, {Match: commit}} {
				struck := proxy.Set(fault)
				err := far.try(db.notes("id"), mode, fresh)
				db.fails(err, "lost the connection")
				if errors.Is(err, udx.ErrCommitUnknown) != (fault.Match == commit) {
					db.Errorf("%s with %+v gave %v", mode, fault, err)
				}
				<-struck
				db.expect(allNotes, old)
			}
		}
	})
}

func TestACommitWhoseAnswerIsLostSaysSo(t *testing.T) {
	eachServer(t, func(db database) {
		db.load(db.notes(), udx.Append, nil)
		proxy, far := db.proxied()
		proxy.Set(faultproxy.Fault{Match: "COMMIT\x00", FromServer: true, Skip: map[string]int{"vertica": 1}[db.kind]}) // its login ends in one
		if err := far.try(db.notes(), udx.Append, numbered(2, "new")); !errors.Is(err, udx.ErrCommitUnknown) {
			db.Errorf("got %v", err)
		}
		db.expect(allNotes, numbered(2, "new"))
	})
}

func TestASilentServer(t *testing.T) {
	eachServer(t, func(db database) {
		old := numbered(3, "old")
		db.load(db.notes(), udx.Append, old)
		proxy, far := db.proxied()
		proxy.Set(faultproxy.Fault{Stall: true})
		db.fails(far.try(db.notes(), udx.Replace, nil, "connect_timeout=100ms"), "--connect-timeout")
		for _, match := range []string{"DELETE", "stall here"} {
			proxy.Set(faultproxy.Fault{Match: match, Stall: true})
			db.fails(far.try(db.notes(), udx.Replace, numbered(2, "stall here"), "server_timeout=500ms"), "--server-timeout")
			proxy.Drop()

			ctx, cancel := context.WithCancel(db.Context())
			struck := proxy.Set(faultproxy.Fault{Match: match, Stall: true})
			go func() {
				<-struck
				cancel()
			}()
			_, err := udxtest.Load(ctx, far.destination(), db.notes(), udx.Replace, &udxtest.Rows{Values: numbered(2, "stall here")})
			if !errors.Is(err, context.Canceled) {
				db.Errorf("an interruption at %q gave %v", match, err)
			}
			proxy.Drop()
		}
		db.expect(allNotes, old)
	})
}

func TestPasswords(t *testing.T) {
	eachServer(t, func(db database) {
		u, err := url.Parse(db.url)
		db.must(err)
		password, _ := u.User.Password()
		u.User = url.User(u.User.Username())
		db.url = u.String()
		file := filepath.Join(db.TempDir(), "password")
		db.must(os.WriteFile(file, []byte(password+"\n"), 0o600))

		db.Setenv("ROWCHUTE_PASSWORD", password)
		db.load(db.notes(), udx.Append, nil)
		db.Setenv("ROWCHUTE_PASSWORD", "wrong")
		db.fails(db.try(db.notes(), udx.Append, nil), "ROWCHUTE_PASSWORD")
		db.must(db.try(db.notes(), udx.Append, nil, "password_file="+file))

		whole := db.url
		for _, wrong := range []string{"hunter2", "%zzhunter2", "hunter2/x", "hunter2#x", "hunter2?x", "x@hunter2", "x hunter2"} {
			db.url = strings.Replace(whole, "@", ":"+wrong+"@", 1)
			_, err := db.destination().Begin(db.Context(), udx.LoadOptions{Log: slog.New(slog.DiscardHandler)})
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				db.Errorf("the password %q gave: %v", wrong, err)
			}
		}
	})
}
