package sidecar

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/sidecar/policy"
	"github.com/rowchute/rowchute/internal/sidecar/wire"
	"github.com/rowchute/rowchute/udx"
)

// call is one use of a function, on one input.
type call struct {
	*Server
	ctx      context.Context
	link     *wire.Link
	policy   *policy.Policy
	request  *wire.Call
	function *function
	// given are the statement's parameters, under the names that they stand for.
	given map[string]string
	// params are the job's: the statement's, its connection's and the function's defaults.
	params map[string][]string
	// slot is where the call has taken its turn, if it has.
	slot    chan struct{}
	summary rowchute.Summary
}

func (c *call) readParams() error {
	c.given = map[string]string{}
	declared := c.declared[c.function.name]
	for _, p := range c.request.Params {
		i := slices.IndexFunc(declared, func(d param) bool { return d.name == p.Name })
		if i < 0 {
			return udx.Usagef("this sidecar does not let SQL set %s here; install the library and the sidecar from one release", p.Name)
		}
		name := cmp.Or(declared[i].means, p.Name)
		if name == ownPrefix+unused {
			c.tell("%s has no effect: the settings of Spark's Thrift server apply", p.Name)
			continue
		}
		if _, twice := c.given[name]; twice {
			return udx.Usagef("%s is set twice, under two names", name)
		}
		c.given[name] = p.Value
	}
	return nil
}

// control returns a parameter that is the sidecar's own.
func (c *call) control(name string) string {
	return cmp.Or(c.given[ownPrefix+name], c.function.defaults[ownPrefix+name])
}

// jobParams returns the statement's other parameters, if the policy allows them.
func (c *call) jobParams() (map[string][]string, error) {
	params := map[string][]string{}
	for _, p := range c.known {
		if value, ok := c.given[p.Name]; ok {
			if err := c.policy.Param(p, value); err != nil {
				return nil, err
			}
			params[p.Name] = []string{value}
		}
	}
	return params, nil
}

// newJob builds the call's job. With no location, its source is the relayed input.
func (c *call) newJob(location string, to udx.Destination) (*rowchute.Job, error) {
	params, err := c.jobParams()
	if err != nil {
		return nil, err
	}
	settings := rowchute.Settings{Destination: to, Params: params}
	named := strings.HasPrefix(location, "@")
	if named {
		if settings.Sources, err = c.resolve(location, params); err != nil {
			return nil, err
		}
	} else if location != "" {
		settings.Sources = []string{location}
	}
	for name, value := range c.function.defaults {
		if params[name] == nil && !strings.HasPrefix(name, ownPrefix) {
			params[name] = []string{value}
		}
	}
	job, err := c.registry.NewJob(settings)
	if err != nil {
		return nil, err
	}
	c.params = params
	// A COPY fills one table, so repeats cannot go to child tables unless that is asked for.
	job.Repeats = cmp.Or(job.Repeats, "join")
	for _, parser := range job.Parsers {
		c.confine(parser)
	}
	for _, filter := range job.Filters {
		c.confine(filter)
	}
	job.Log = slog.New(slog.NewTextHandler(warnings{c}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	switch {
	case location == "":
		job.Sources = []udx.Source{relay{c.link}}
	case !named:
		source, ok := job.Sources[0].(udx.Confinable)
		if !ok {
			return nil, udx.Usagef("SQL can use %s only through a named connection; add one under connections in %s, and its name under sidecar.allow.connections",
				secret.RedactLocation(location), c.config.Path)
		}
		source.Confine(c.policy)
	}
	return job, c.takeSlot(string(c.function.kind))
}

// confine guards the files that a file named in SQL leads to, such as an IDL's includes.
func (c *call) confine(plugin udx.Plugin) {
	confinable, ok := plugin.(interface{ Confine(udx.Guard) })
	if ok && slices.ContainsFunc(plugin.Spec().Params, func(p udx.Param) bool { return p.Access == udx.ReadsFiles && c.given[p.Name] != "" }) {
		confinable.Confine(c.policy)
	}
}

// resolve returns a named connection's location, and adds its parameters to params.
func (c *call) resolve(location string, params map[string][]string) ([]string, error) {
	name, more, _ := strings.Cut(location[1:], "/")
	if err := c.policy.Connection(name); err != nil {
		return nil, err
	}
	// A named connection is not confined, so nothing may spell ".." in disguise.
	if strings.Contains(more, "..") || strings.ContainsAny(more, `%\{`) {
		return nil, udx.Usagef("in SQL, only a plain path or a glob with * can follow a connection's name")
	}
	sources, _, owners, err := c.config.Resolve([]string{location}, "", nil)
	for name := range owners {
		if params[name] != nil {
			return nil, udx.Usagef("%s sets %s itself, and SQL cannot change that", location, name)
		}
	}
	maps.Copy(params, owners)
	return sources, err
}

// run runs the job, and tells the UDx log what it found.
func (c *call) run(job *rowchute.Job) (err error) {
	if c.summary, err = job.Run(c.ctx); err != nil {
		return err
	}
	s, log := c.summary, new(strings.Builder)
	fmt.Fprintf(log, "%d rows, %d rejected\n", s.Rows, s.Rejected)
	for _, what := range slices.Sorted(maps.Keys(s.Counts)) {
		fmt.Fprintf(log, "%s: %d\n", what, s.Counts[what])
	}
	for _, what := range slices.Sorted(maps.Keys(s.Notes)) {
		fmt.Fprintf(log, "%s: %s\n", what, secret.Redact(s.Notes[what]))
	}
	for names := range slices.Chunk(s.Ignored, 8) {
		fmt.Fprintf(log, "fields with no column: %s\n", strings.Join(names, ", "))
	}
	for _, table := range s.Inferred {
		fmt.Fprintf(log, "a table for all of this input:\n%s;\n", strings.Join(table.DDL, ";\n"))
	}
	c.link.Log(log.String())
	return nil
}

// tell writes to the UDx log.
func (c *call) tell(format string, args ...any) {
	c.link.Log(secret.Redact(fmt.Sprintf(format, args...)))
}

// warnings writes the job's log to the UDx log.
type warnings struct{ *call }

func (w warnings) Write(line []byte) (int, error) {
	w.tell("%s", w.withSQLNames(strings.TrimSpace(string(line))))
	return len(line), nil
}

// relay is the source of the bytes that the COPY reads.
type relay struct{ link *wire.Link }

const inputName = "the COPY's input"

func (relay) Spec() udx.Spec                                        { return udx.Spec{Name: "relay"} }
func (r relay) Open(context.Context, udx.Request) (udx.Feed, error) { return r, nil }
func (relay) Describe() udx.Description                             { return udx.Description{} }
func (relay) Close() error                                          { return nil }

func (r relay) Read(ctx context.Context, _ string, out udx.Output) error {
	return out.Parse(ctx, udx.Stream{Name: inputName, Open: r.link.Input, Fleeting: true})
}
