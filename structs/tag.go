package structs

import (
	"fmt"
	"strconv"
	"strings"
)

// options are what follows the name in a tag.
type options map[string]string

func parseTag(tag string) (name string, _ options, _ error) {
	name, rest, _ := strings.Cut(tag, ",")
	opts := options{}
	for option := range strings.SplitSeq(rest, ",") {
		if key, value, _ := strings.Cut(strings.TrimSpace(option), "="); key != "" {
			opts[key] = value
		}
	}
	for key, least := range map[string]int{"length": 1, "precision": 1, "scale": 0} {
		if n, err := strconv.Atoi(opts[key]); opts.has(key) && (err != nil || n < least) {
			return "", nil, fmt.Errorf("the option %s needs a whole number from %d up, not %q", key, least, opts[key])
		}
	}
	return name, opts, nil
}

func (o options) has(key string) bool {
	_, ok := o[key]
	return ok
}

func (o options) number(key string, otherwise int) int {
	if n, err := strconv.Atoi(o[key]); err == nil {
		return n
	}
	return otherwise
}

func (o options) decimal() bool { return o.has("decimal") || o.has("precision") || o.has("scale") }
