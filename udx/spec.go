package udx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Plugin is a source, filter, parser or destination. One value serves one job
// at a time.
type Plugin interface {
	Spec() Spec
}

// Spec describes a plugin and binds its settings.
type Spec struct {
	// Name is lower case and unique among plugins of one kind.
	Name string
	// Summary is one line, with no full stop.
	Summary string
	// Examples are whole command lines.
	Examples []string
	Params   []Param

	// Location receives the URL or path of a source or destination.
	Location *string
	// Schemes are the lower-case prefixes, such as "postgres:" or
	// "jdbc:hive2:", of the locations that choose this source or destination.
	// The source that lists "" takes plain paths.
	Schemes []string
	// Extensions, such as ".xml", choose this parser or filter for a stream,
	// or this destination for a location. They win over a destination's scheme.
	Extensions []string
	// Sniff reports whether a stream that starts with head is for this parser
	// or filter. Head holds SniffBytes bytes, or all of a shorter stream.
	Sniff func(head []byte) bool
	// WeakSniff marks a format that short plain text can pass for. Its parser
	// gets a queue's messages only by name.
	WeakSniff bool
}

// SniffBytes is how much of a stream Spec.Sniff sees.
const SniffBytes = 16 << 10

// Param is one setting. Plugins that declare the same name share its flag, so
// they must give it the same type and meaning.
type Param struct {
	// Name is in snake case: field_delimiter, which is --field-delimiter.
	Name string
	// Help is one sentence, with no full stop. A word in backquotes names the
	// value in the flag's usage.
	Help string
	// Value points at the setting: a *string, *bool, *int, *int64, *float64,
	// *time.Duration or *[]string. What it holds in a new plugin is the default.
	Value any
	// Choices, if any, are the only values allowed. A setting that has none by default
	// may also be left empty.
	Choices []string
	// Access marks a setting that names a file, an endpoint or a credential.
	Access Access
}

// Set stores text in the setting. A list gains the comma-separated items of
// text; a comma inside brackets or quotes does not separate.
func (p Param) Set(text string) error {
	if len(p.Choices) > 0 && !slices.Contains(p.Choices, text) && (text != "" || p.String() != "") {
		return Usagef("%s cannot be %q: choose from %s", p.Flag(), text, strings.Join(p.Choices, ", "))
	}
	var err error
	switch v := p.Value.(type) {
	case *string:
		*v = text
	case *bool:
		*v, err = strconv.ParseBool(text)
	case *int:
		*v, err = strconv.Atoi(text)
	case *int64:
		*v, err = strconv.ParseInt(text, 10, 64)
	case *float64:
		*v, err = strconv.ParseFloat(text, 64)
	case *time.Duration:
		*v, err = time.ParseDuration(text)
	case *[]string:
		*v = append(*v, splitList(text)...)
	default:
		return fmt.Errorf("parameter %s has the unsupported type %T", p.Name, p.Value)
	}
	if err != nil {
		return Usagef("%s cannot be %q: expected a value of type %s", p.Flag(), text, p.Type())
	}
	return nil
}

// SetAll stores each text that the parameter was given. Only a list takes several
// that differ, since any other setting would keep the last and lose the rest.
func (p Param) SetAll(texts []string) error {
	differs := func(text string) bool { return text != texts[0] }
	if p.Type() != "list" && slices.ContainsFunc(texts, differs) {
		return Usagef("%s takes one value, but was given %d; keep one, or make a job for each", p.Flag(), len(texts))
	}
	if p.Type() != "list" && len(texts) == 0 {
		return Usagef("%s takes one value, but was given an empty list; give one, or leave it out", p.Flag())
	}
	for _, text := range texts {
		if err := p.Set(text); err != nil {
			return err
		}
	}
	return nil
}

// Flag is the parameter as the command line spells it.
func (p Param) Flag() string { return "--" + strings.ReplaceAll(p.Name, "_", "-") }

// Type is one of string, boolean, integer, number, duration and list.
func (p Param) Type() string {
	switch p.Value.(type) {
	case *bool:
		return "boolean"
	case *int, *int64:
		return "integer"
	case *float64:
		return "number"
	case *time.Duration:
		return "duration"
	case *[]string:
		return "list"
	}
	return "string"
}

// String is the current value, as Set reads it.
func (p Param) String() string {
	switch v := p.Value.(type) {
	case *string:
		return *v
	case *bool:
		return strconv.FormatBool(*v)
	case *int:
		return strconv.Itoa(*v)
	case *int64:
		return strconv.FormatInt(*v, 10)
	case *float64:
		return strconv.FormatFloat(*v, 'g', -1, 64)
	case *time.Duration:
		return v.String()
	case *[]string:
		return strings.Join(*v, ",")
	}
	return ""
}

func splitList(text string) []string {
	var items []string
	add := func(item string) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	var quote rune
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'' && depth > 0:
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case r == ',' && depth <= 0:
			add(text[start:i])
			start = i + 1
		}
	}
	add(text[start:])
	return items
}
