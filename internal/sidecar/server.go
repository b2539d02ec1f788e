// Package sidecar answers the functions that run inside Vertica.
//
// Vertica cannot load Go, so it loads udx/shim, which relays each call over a
// Unix socket. Here the call becomes an ordinary job: its source is the relayed
// input or a connection, and its destination is the calling COPY.
package sidecar

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/sidecar/journal"
	"github.com/rowchute/rowchute/internal/sidecar/policy"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// Server is a sidecar.
type Server struct {
	config   *config.Config
	registry *rowchute.Registry
	log      *slog.Logger

	listener  *net.UnixListener
	uid       int
	functions []function
	// declared has all the parameters of each function.
	declared map[string][]param
	// known are the parameters of the job and of every plugin that SQL can use.
	known []udx.Param
	// parserParams name the parameters that choose a parser, or that are a parser's own.
	parserParams []string
	journals     journal.Folder
	// slots are by kind of function, and by name for a filter plugin that runs alone.
	// Otherwise the first steps of some statements could take them all from the next.
	slots map[string]chan struct{}
}

// Listen opens the socket that the config's sidecar section names.
func Listen(ctx context.Context, cfg *config.Config, registry *rowchute.Registry, log *slog.Logger) (*Server, error) {
	settings := cfg.Sidecar
	uid, err := lookUpUser(settings.User)
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, settings.Socket, uid)
	if err != nil {
		return nil, fmt.Errorf("cannot open the sidecar's socket %s: %w; see sidecar.socket in %s", settings.Socket, err, cfg.Path)
	}
	known, declared, slots := rowchute.JobParams(), map[string][]param{}, map[string]chan struct{}{}
	parserParams := []string{"parser"}
	for _, plugin := range registry.Plugins() {
		if rowchute.KindOf(plugin) != "destination" {
			known = append(known, plugin.Spec().Params...)
		}
		if rowchute.KindOf(plugin) == "parser" {
			for _, p := range plugin.Spec().Params {
				parserParams = append(parserParams, p.Name)
			}
		}
		if rowchute.KindOf(plugin) == "filter" {
			slots[plugin.Spec().Name] = make(chan struct{}, settings.MaxLoads)
		}
	}
	for _, f := range functions() {
		declared[f.name], slots[string(f.kind)] = f.params(registry), make(chan struct{}, settings.MaxLoads)
	}
	log.Info("the sidecar is listening", "socket", settings.Socket, "user", uid)
	return &Server{
		config: cfg, registry: registry, log: log, listener: listener, uid: uid,
		functions: functions(), declared: declared, known: known, parserParams: parserParams,
		journals: journal.Folder(settings.Journal), slots: slots,
	}, nil
}

var errStopping = errors.New("the sidecar is shutting down")

// Serve takes calls until ctx ends. Those in progress then have the grace to
// finish, before they fail.
func (s *Server) Serve(ctx context.Context, grace time.Duration) {
	calls, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer stop(nil)
	defer running.Wait()
	context.AfterFunc(ctx, func() {
		s.listener.Close()
		time.AfterFunc(grace, func() { stop(errStopping) })
	})
	running.Go(func() { s.pruneJournals(ctx) })
	for {
		conn, err := s.listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.log.Warn("cannot accept a call", "error", err) // out of descriptors, until a call ends
			time.Sleep(100 * time.Millisecond)
			continue
		}
		running.Go(func() { s.answer(calls, conn) })
	}
}

func (s *Server) pruneJournals(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.journals.Prune(s.config.Sidecar.KeepJournal); err != nil {
			s.log.Warn("cannot remove old journals", "error", err)
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
		}
	}
}

func (s *Server) answer(ctx context.Context, conn *net.UnixConn) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// The grace lets the reason through to a shim that is still reading.
	context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(time.Second)) }) // fails only if closed
	c := &call{Server: s, ctx: ctx, link: wire.NewLink(ctx, conn), policy: &policy.Policy{Allow: s.config.Sidecar.Allow, File: s.config.Path}}
	defer c.link.Close()
	err := admit(conn, s.uid)
	if err == nil {
		if c.request, err = wire.ReadCall(conn); errors.Is(err, wire.ErrClosed) {
			return // a probe
		}
	}
	began, log := time.Now(), s.log
	if err == nil {
		log = log.With("function", c.request.Function, "node", c.request.Node)
		err = c.link.Open(cancel)
	}
	if err == nil {
		err = c.dispatch()
	}
	if err == nil {
		err = c.link.Send(wire.Done, nil)
	}
	if err == nil {
		if c.slot != nil {
			log.Info("call done", "rows", c.summary.Rows, "rejected", c.summary.Rejected, "took", time.Since(began).Round(time.Millisecond))
		}
		return
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	message := secret.Redact(s.withSQLNames(err.Error()))
	log.Warn("call failed", "error", message)
	_ = c.link.Send(wire.Error, []byte(message)) // the shim fails without it too
}

func (c *call) dispatch() (err error) {
	// One call's fault must not end the other loads.
	defer func() {
		if fault := recover(); fault != nil {
			c.log.Error("panic", "fault", fault, "stack", string(debug.Stack()))
			err = errors.New("an internal error; see the sidecar's log")
		}
	}()
	defer func() {
		if c.slot != nil {
			<-c.slot
		}
	}()
	i := slices.IndexFunc(c.functions, func(f function) bool { return f.name == c.request.Function })
	if i < 0 {
		return fmt.Errorf("this sidecar has no function %s; install the library and the sidecar from one release", c.request.Function)
	}
	c.function = &c.functions[i]
	if err := c.readParams(); err != nil {
		return err
	}
	if c.request.Plan {
		chosen, err := chooseNodes(c.control(nodes), c.request.Node, c.request.List)
		if err != nil {
			return err
		}
		return c.link.Send(wire.Data, []byte(strings.Join(chosen, "\n")))
	}
	return c.function.run(c)
}

// takeSlot waits for the call's turn, unless it has it already.
func (c *call) takeSlot(group string) error {
	if c.slot != nil {
		return nil
	}
	slots := c.slots[group]
	select {
	case slots <- struct{}{}:
	default:
		c.log.Info("a call is waiting for its turn", "function", c.function.name)
		c.tell("waiting for one of %d loads to end", cap(slots))
		select {
		case slots <- struct{}{}:
		case <-c.ctx.Done():
			return c.ctx.Err()
		case <-time.After(c.config.Sidecar.Wait):
			return fmt.Errorf("%d loads were still running after %v; try again, or raise sidecar.max_loads or sidecar.wait in %s",
				cap(slots), c.config.Sidecar.Wait, c.config.Path)
		}
	}
	c.slot = slots
	return nil
}
