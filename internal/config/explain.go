package config

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/rowchute/rowchute/internal/secret"
)

// rewordings turn the YAML library's errors, which speak of Go types, into the
// user's terms. They also drop whatever it quotes from the file, which may be a password.
var rewordings = [][2]string{
	{`yaml: (unmarshal errors:\n  )?`, ""},
	{`\n  `, "\n"},
	{`found character that cannot start any token`,
		"a value that starts with @ needs quotes, and indents cannot be tabs"},
	{`did not find expected alphabetic or numeric character|` +
		`unknown anchor '.*' referenced|anchor '.*' value contains itself`,
		"a value that starts with * or & needs quotes"},
	{`field (` + plainName + `) not found in type \S+`, `unknown key "$1"`},
	{`field (?s:.*?) not found in type \S+`, "unknown key" + notAName},
	{`mapping key "(` + plainName + `)" already defined`, `"$1" is already defined`},
	{`mapping key ".*" already defined`, "the key is already defined"},
	{`cannot unmarshal (?s:.*?) into time.Duration`, "expected a duration with its unit, such as 30s, 5m or 24h"},
	{`cannot unmarshal !!(seq|map) into (string|int|bool)`, "expected one value, not a list or keys"},
	{`cannot unmarshal (?s:.*?) into (map|config\.|struct)\S*.*`,
		`expected keys with values, as in "name: value", with no dash before them`},
	{`cannot unmarshal (?s:.*?) into (\S+)`, "expected a value of type $1"},
	{`cannot decode (?s:.*) as a (\S+)`, "a value does not fit its tag $1"},
	{`invalid map key: (?s:.*)`, "a value that starts with { or [ needs quotes"},
}

const (
	plainName = `[\w -]{1,40}`
	notAName  = " (not shown, since it may be part of a password; put quotes around a URL)"
)

func explain(text string) string {
	for _, rewording := range rewordings {
		text = regexp.MustCompile(rewording[0]).ReplaceAllString(text, rewording[1])
	}
	return secret.Redact(text)
}

// showKey quotes a key for an error. What is no plain name may be a piece of a
// URL that was cut at a comma or a colon.
func showKey(key string) string {
	if regexp.MustCompile(`^` + plainName + `$`).MatchString(key) {
		return ` "` + key + `"`
	}
	return notAName
}

// scalars returns all the keys and values under a node.
func scalars(node *yaml.Node) []string {
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	var found []string
	for _, child := range node.Content {
		found = append(found, scalars(child)...)
	}
	return found
}

// Redact masks the passwords of the file's locations, wherever text repeats one.
func (c *Config) Redact(text string) string { return secret.RedactMentions(text, c.scalars) }
