package config

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parameters are the keys of a connection or a job that go to the engine and
// its plugins.
type parameters struct {
	// Params has each value as written, under its name in snake case.
	Params map[string][]string
	// Line is where the connection or the job starts.
	Line  int
	lines map[string]int
}

func (p *parameters) read(owner *yaml.Node, keys map[string]yaml.Node) error {
	p.Params, p.lines, p.Line = map[string][]string{}, map[string]int{}, owner.Line
	for key, node := range keys {
		name := strings.ReplaceAll(key, "-", "_")
		if _, taken := p.Params[name]; taken {
			return fmt.Errorf("line %d: %s is given twice", node.Line, name)
		}
		var values list
		if err := values.UnmarshalYAML(&node); err != nil {
			return err
		}
		p.Params[name], p.lines[name] = values, node.Line
	}
	return nil
}

// list is one value, a list of values, or a mapping, whose entries become
// KEY=VALUE. Values keep their spelling, so 007 is not 7.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	items := node.Content
	if node.Kind == yaml.ScalarNode {
		items = []*yaml.Node{node}
	}
	for i, item := range items {
		if item.Kind == yaml.AliasNode {
			item = item.Alias
		}
		switch {
		case item.Kind != yaml.ScalarNode:
			return fmt.Errorf("line %d: expected a plain value; put quotes around one that holds brackets or a colon", item.Line)
		case item.Value == "" && item.Style == 0:
			return fmt.Errorf("line %d: the value is missing; write \"\" for an empty one", item.Line)
		case node.Kind == yaml.MappingNode && i%2 == 1:
			(*l)[len(*l)-1] += "=" + item.Value
		default:
			*l = append(*l, item.Value)
		}
	}
	return nil
}
