package rowchute

import (
	"strings"

	"github.com/rowchute/rowchute/udx"
)

// Registry builds jobs from names and text. It is safe for concurrent use.
type Registry struct {
	constructors []func() udx.Plugin
}

// NewRegistry returns a registry of plugins. It panics if two of one kind have one name.
func NewRegistry(constructors ...func() udx.Plugin) *Registry {
	r, seen := &Registry{constructors}, map[string]bool{}
	for _, p := range r.Plugins() {
		name := KindOf(p) + " " + p.Spec().Name
		if seen[name] {
			panic("rowchute: there is more than one " + name)
		}
		seen[name] = true
	}
	return r
}

// KindOf returns source, filter, parser or destination.
func KindOf(p udx.Plugin) string {
	switch p.(type) {
	case udx.Source:
		return "source"
	case udx.Filter:
		return "filter"
	case udx.Parser:
		return "parser"
	}
	return "destination"
}

// Plugins returns a new value of each plugin, and a to-JSON filter for each parser.
func (r *Registry) Plugins() []udx.Plugin {
	var plugins, toJSON []udx.Plugin
	for _, newPlugin := range r.constructors {
		p := newPlugin()
		plugins = append(plugins, p)
		if KindOf(p) == "parser" {
			toJSON = append(toJSON, ToJSON(newPlugin().(udx.Parser)))
		}
	}
	return append(plugins, toJSON...)
}

// Plugin returns a new value of the plugin of type P that has the name.
func Plugin[P udx.Plugin](r *Registry, name string) (P, error) {
	var names []string
	for _, p := range pluginsOf[P](r.Plugins()) {
		if strings.EqualFold(p.Spec().Name, name) {
			return p, nil
		}
		names = append(names, p.Spec().Name)
	}
	var none P
	return none, udx.Usagef("%q is unknown: choose from %s", name, strings.Join(names, ", "))
}

func pluginsOf[P udx.Plugin](plugins []udx.Plugin) (found []P) {
	for _, p := range plugins {
		if p, ok := p.(P); ok {
			found = append(found, p)
		}
	}
	return found
}
