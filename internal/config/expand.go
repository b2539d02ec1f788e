package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document decodes a config file, once it has expanded the variables in its values.
// That comes after parsing, so a variable's value is never read as YAML.
type document struct{ config *Config }

// UnmarshalYAML has the library's older form, in which unknown keys stay errors.
func (d document) UnmarshalYAML(decode func(any) error) error {
	var root rootNode
	if err := decode(&root); err != nil {
		return err
	}
	unset := expand(root.Node)
	d.config.scalars = scalars(root.Node)
	err := decode(d.config)
	if unset != nil {
		return unset
	}
	return err
}

// rootNode takes the parser's own tree, where a yaml.Node would take a copy.
type rootNode struct{ Node *yaml.Node }

func (r *rootNode) UnmarshalYAML(node *yaml.Node) error {
	r.Node = node
	return nil
}

// expand replaces each ${NAME} in the values under a node. $${NAME} is the text
// ${NAME}, and any other $ is itself, as in a password or a JSON path.
func expand(node *yaml.Node) error {
	var errs []error
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			errs = append(errs, expand(child))
		}
	}
	if !strings.Contains(node.Value, "${") || node.Kind != yaml.ScalarNode {
		return errors.Join(errs...)
	}
	reference := regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`)
	// A value that is one variable takes its type from it, though "retries: ${N}" needs quotes inside braces.
	if reference.FindString(node.Value) == node.Value {
		node.Tag, node.Style = "", 0
	}
	node.Value = reference.ReplaceAllStringFunc(node.Value, func(text string) string {
		if strings.HasPrefix(text, "$$") {
			return text[1:]
		}
		name := strings.Trim(text, "${}")
		value := os.Getenv(name)
		if value == "" {
			errs = append(errs, fmt.Errorf("line %d: the environment variable %s is not set, or is empty; "+
				"set it, or write $%s for the text itself", node.Line, name, text))
		}
		return value
	})
	if node.ShortTag() == "!!null" {
		node.Tag = "!!str"
	}
	return errors.Join(errs...)
}
