package rowchute

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/internal/follow"
	"github.com/rowchute/rowchute/internal/secret"
	"github.com/rowchute/rowchute/internal/streams"
	"github.com/rowchute/rowchute/udx"
)

// DefaultDestination is where a job that names none loads.
const DefaultDestination = "sqlite:rowchute.db"

// Settings are a job as the command line, the config file or SQL gives it.
type Settings struct {
	// Sources are paths and URLs.
	Sources []string
	// To is the destination's location; the default is DefaultDestination.
	To string
	// Destination, if set, is used as it is, and takes its share of Params.
	Destination udx.Destination
	// Params go to the job and to each of its plugins that declares them.
	Params map[string][]string
}

// choices are the parameters that choose plugins.
type choices struct {
	parser  string
	filters []string
}

func (c *choices) params() []udx.Param {
	return []udx.Param{
		{Name: "parser", Value: &c.parser, Help: "the parser's `NAME`, where a file's name and first bytes do not tell"},
		{Name: "filter", Value: &c.filters, Help: "`NAMES` of filters to apply, besides those that unpack by themselves"},
	}
}

// JobParams are the parameters of Settings that belong to no plugin.
func JobParams() []udx.Param { return append(new(choices).params(), NewJob().Params()...) }

// HasParam reports whether any job could take the parameter.
func (r *Registry) HasParam(name string) bool {
	return declares(JobParams(), name) ||
		slices.ContainsFunc(r.Plugins(), func(p udx.Plugin) bool { return declares(p.Spec().Params, name) })
}

func declares(params []udx.Param, name string) bool {
	return slices.ContainsFunc(params, func(p udx.Param) bool { return p.Name == name })
}

// NewJob builds a job. A parameter that neither it nor its plugins take is an error.
func (r *Registry) NewJob(s Settings) (*Job, error) {
	job, chosen := NewJob(), new(choices)
	given := &givenParams{values: s.Params, used: map[string]bool{}}
	given.set(chosen.params())
	given.set(job.Params())
	for _, location := range s.Sources {
		source, err := locate[udx.Source](r, location)
		if err != nil {
			return nil, err
		}
		job.Sources = append(job.Sources, source)
		given.set(source.Spec().Params)
	}
	var err error
	job.Destination = s.Destination
	if job.Destination == nil {
		if job.Destination, err = r.Destination(s.To); err != nil {
			return nil, err
		}
	}
	given.set(job.Destination.Spec().Params)
	job.paced = s.Params[follow.AgeName] == nil
	if job.Filters, err = r.filters(chosen.filters); err != nil {
		return nil, err
	}
	for _, f := range job.Filters {
		given.set(f.Spec().Params)
	}
	if job.Parsers, err = r.parsers(chosen.parser, given.unused(), s.Sources); err != nil {
		return nil, err
	}
	for _, p := range job.Parsers {
		given.set(p.Spec().Params)
	}
	if unused := given.unused(); given.err == nil && len(unused) > 0 {
		return nil, r.misplaced(unused[0])
	}
	if given.err != nil {
		return nil, given.err
	}
	return job, job.readShard()
}

// Destination returns the destination for a location; for none, the default.
func (r *Registry) Destination(location string) (udx.Destination, error) {
	if location == "" {
		location = DefaultDestination
	}
	to, err := locate[udx.Destination](r, location)
	if err != nil && strings.HasPrefix(location, "jdbc:postgresql:") {
		return nil, udx.Usagef("a PostgreSQL destination is written as postgres://USER@HOST:PORT/DATABASE")
	}
	if _, notSource := locate[udx.Source](r, location); err != nil && notSource == nil &&
		strings.Contains(location, "://") {
		return nil, fmt.Errorf("rowchute can read from there, but not load into it: %w", err)
	}
	if extension := filepath.Ext(location); err != nil && !strings.Contains(location, ":") {
		switch strings.ToLower(extension) {
		case ".db", ".sqlite", ".sqlite3":
			return nil, udx.Usagef("an SQLite file is written as sqlite:%s", location)
		case ".csv", ".jsonl":
			return nil, udx.Usagef(`text files are written by "rowchute rows SOURCE --format %s -o %s"`, extension[1:], location)
		}
	}
	return to, err
}

// locate returns the plugin with the location's extension, or else with its longest scheme.
func locate[P udx.Plugin](r *Registry, location string) (P, error) {
	var best P
	var forms []string
	lower, bestScore := strings.ToLower(location), -1
	_, absent := os.Stat(location)
	isURL := strings.Contains(lower, "://") || strings.HasPrefix(lower, "jdbc:") ||
		absent != nil && secret.IsLogin(location)
	for _, p := range pluginsOf[P](r.Plugins()) {
		spec := p.Spec()
		for _, scheme := range spec.Schemes {
			if strings.HasPrefix(lower, scheme) && len(scheme) > bestScore && (scheme != "" || !isURL) {
				best, bestScore = p, len(scheme)
			}
			if scheme != "" && !strings.HasPrefix(scheme, "jdbc:") {
				forms = append(forms, scheme+"…")
			}
		}
		for _, extension := range spec.Extensions {
			if strings.HasSuffix(strings.TrimSuffix(lower, "/"), extension) &&
				(!strings.Contains(lower, "://") || strings.HasPrefix(lower, "s3:")) {
				best, bestScore = p, len(location)
			}
			forms = append(forms, "PATH"+extension)
		}
	}
	if bestScore < 0 {
		return best, udx.Usagef(
			"no plugin takes %s; the known forms are %s",
			secret.RedactLocation(location),
			strings.Join(forms, " "),
		)
	}
	*best.Spec().Location = location
	return best, nil
}

// filters returns those that recognise their streams, and then the named ones.
func (r *Registry) filters(names []string) ([]udx.Filter, error) {
	automatic := func(f udx.Filter) bool { return f.Spec().Sniff != nil || len(f.Spec().Extensions) > 0 }
	filters := slices.DeleteFunc(pluginsOf[udx.Filter](r.Plugins()), func(f udx.Filter) bool { return !automatic(f) })
	for _, name := range names {
		f, err := Plugin[udx.Filter](r, name)
		if err != nil {
			return nil, fmt.Errorf("--filter: %w", err)
		}
		if !automatic(f) {
			filters = append(filters, f)
		}
	}
	return filters, nil
}

// parsers returns the named parser, or else all that take the given parameters:
// --document alone says that the input is XML.
func (r *Registry) parsers(name string, params, sources []string) ([]udx.Parser, error) {
	if name != "" {
		p, err := Plugin[udx.Parser](r, name)
		if err != nil {
			return nil, fmt.Errorf("--parser: %w", err)
		}
		return []udx.Parser{p}, nil
	}
	parsers := pluginsOf[udx.Parser](r.Plugins())
	all, narrowedBy := parsers, ""
	for _, param := range params {
		lacks := func(p udx.Parser) bool { return !declares(p.Spec().Params, param) }
		if !slices.ContainsFunc(all, func(p udx.Parser) bool { return !lacks(p) }) {
			continue
		}
		takers := slices.DeleteFunc(slices.Clone(parsers), lacks)
		if len(takers) == 0 {
			return nil, r.conflict(param, narrowedBy, all, sources)
		}
		if len(takers) < len(parsers) {
			parsers, narrowedBy = takers, param
		}
	}
	return parsers, nil
}

// conflict explains two parameters that no one parser takes. It blames the one
// that does not suit the sources' names, if those tell.
func (r *Registry) conflict(param, other string, parsers []udx.Parser, sources []string) error {
	for _, p := range parsers {
		spec := p.Spec()
		suits := slices.ContainsFunc(sources, func(source string) bool {
			return slices.Contains(spec.Extensions, strings.ToLower(filepath.Ext(streams.Uncompressed(source))))
		})
		if suits && declares(spec.Params, param) {
			return r.misplaced(other)
		}
		if suits && declares(spec.Params, other) {
			return r.misplaced(param)
		}
	}
	return udx.Usagef("%s is for %s, but %s for %s; a job with either reads one format, so drop the other",
		udx.Param{Name: param}.Flag(), r.ownersOf(param), udx.Param{Name: other}.Flag(), r.ownersOf(other))
}

// ownersOf names the plugins that take a parameter, the source of plain files first.
func (r *Registry) ownersOf(param string) string {
	var owners []string
	for _, p := range r.Plugins() {
		spec := p.Spec()
		if _, derived := p.(*toJSON); derived || !declares(spec.Params, param) {
			continue
		}
		at := len(owners)
		if slices.Contains(spec.Schemes, "") {
			at = 0
		}
		owners = slices.Insert(owners, at, "the "+spec.Name+" "+KindOf(p))
	}
	return strings.Join(owners, " or ")
}

func (r *Registry) misplaced(name string) error {
	flag, owners := udx.Param{Name: name}.Flag(), r.ownersOf(name)
	if owners == "" {
		return udx.Usagef("there is no parameter %s; \"rowchute plugins\" lists them", flag)
	}
	return udx.Usagef("%s is for %s, which this job does not use", flag, owners)
}

// givenParams hands parameters out, and keeps the first error.
type givenParams struct {
	values map[string][]string
	used   map[string]bool
	err    error
}

func (g *givenParams) set(params []udx.Param) {
	for _, p := range params {
		texts, given := g.values[p.Name]
		if !given {
			continue
		}
		g.used[p.Name] = true
		if g.err == nil {
			g.err = p.SetAll(texts)
		}
	}
}

func (g *givenParams) unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.values)), func(name string) bool { return g.used[name] })
}
