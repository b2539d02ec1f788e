// Package secret reads passwords, and keeps them out of what rowchute prints.
//
// A connector prints only the parts of a URL that it has parsed, and refuses one
// that is Ambiguous. A location that nobody could parse goes through
// RedactLocation. Redact is the last net, for the words of libraries and servers.
package secret

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rowchute/rowchute/udx"
)

// Mask stands in for a secret.
const Mask = "***"

// named matches the name of a property whose value is a secret.
const named = `(?i:(?:password|passcode|pwd|secret|token|signature|credential)\w*\s*=\s*)`

// The group of each pattern is a secret. The last @ ends a password, since users
// do not always escape theirs.
var inText = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?:://[^\s/:]*:|(?i:thin|oci):[^\s/@]+/)(\S*)@`),
		regexp.MustCompile(named + `(\{(?:[^}]|\}\})*\}|'[^']*'|[^\s&;]*)`),
		regexp.MustCompile(`[?&][\w.]*` + named + `([^\s&]*)`),    // in a URL's query, only & ends a value
		regexp.MustCompile(`(?i)x-amz-security-token:([^\s\\]*)`), // Amazon quotes a request whose signature is wrong
		regexp.MustCompile(`flag: 'p' in -p(\S*)`),                // as MySQL's client takes a password
	}
})

// Redact masks the passwords in any URLs and connection strings in text.
func Redact(text string) string {
	// All are found first, since masking one could hide the start of another.
	var spans [][]int
	for _, pattern := range inText() {
		spans = append(spans, pattern.FindAllStringSubmatchIndex(text, -1)...)
	}
	slices.SortFunc(spans, func(a, b []int) int { return a[2] - b[2] })
	var out strings.Builder
	done := 0
	for _, span := range spans {
		if strings.Trim(text[span[2]:span[3]], `"`) == "PASSWORD" { // a message that shows a URL's form
			continue
		}
		if span[2] > done {
			out.WriteString(text[done:span[2]] + Mask)
		}
		done = max(done, span[3])
	}
	return out.String() + text[done:]
}

// RedactLocation masks all that may be a password in one location, however it is
// written: the login after the user's name, and the properties.
func RedactLocation(location string) string {
	end, properties := len(location), ""
	if found := regexp.MustCompile(`[?;#]|` + named).FindStringIndex(location); found != nil {
		end, properties = found[1], Mask
	}
	scheme := regexp.MustCompile(`^[\w\s:+-]*://`).FindString(location)
	if at := strings.LastIndexByte(location, '@'); at >= 0 {
		if n := strings.IndexAny(location[len(scheme):at], ":/"); n >= 0 {
			if login := len(scheme) + n + 1; at < end {
				return location[:login] + Mask + location[at:end] + properties
			} else if login < end {
				return location[:login] + Mask
			}
		}
	}
	return location[:end] + properties
}

// IsLogin reports whether what would pass for a file's name is more likely a
// mistyped URL, or another program's connection string, with a password.
func IsLogin(location string) bool {
	return regexp.MustCompile(`^\s*\w+(//\w+)?:.*@|^\w+/.*@[\w.-]+:\d+[/:]|(?i)(^|[\s;])(password|pwd)\s*=`).MatchString(location)
}

// Ambiguous reports whether a URL's parser could take a part of its password for
// the host, the path or a property, and so print it or look it up.
func Ambiguous(url string) bool {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	return AmbiguousAddress(url)
}

// AmbiguousAddress is Ambiguous for what follows the scheme, which may itself hold "://".
func AmbiguousAddress(url string) bool {
	address, _, _ := strings.Cut(url, "?")
	if regexp.MustCompile(`(?i)\b(password|pwd)\s*=`).MatchString(address) {
		return true
	}
	// Past the authority, only the value of a login's property may hold an @.
	url = regexp.MustCompile(`(?is)[?&][\w.]*(user|password|principal)[\w ]*=.*`).ReplaceAllString(url, "")
	end := strings.IndexAny(url+"/", "/?")
	return strings.Contains(url[:end], ":") && strings.Contains(url[end:], "@")
}

// Advice says how to mend a URL that is Ambiguous.
const Advice = "percent-encode any punctuation in a password, and write any later @ as %40"

// SourceVariable holds the password of a source whose URL has none.
const SourceVariable = "ROWCHUTE_SOURCE_PASSWORD"

// DestinationVariable holds the password of a destination whose URL has none.
const DestinationVariable = "ROWCHUTE_PASSWORD"

// SourceParam binds the name of the file that holds a source's password.
func SourceParam(file *string) udx.Param {
	return udx.Param{
		Name: "source_password_file", Value: file, Access: udx.OwnerOnly,
		Help: "Read the source's password from this `file`, instead of from " + SourceVariable,
	}
}

// Password returns what the file holds, less its line break, if a file is
// named; or else the value of the environment variable.
func Password(file, variable string) (string, error) {
	if file == "" {
		return os.Getenv(variable), nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("cannot read the password: %w", err)
	}
	return strings.TrimRight(strings.TrimPrefix(string(data), "\ufeff"), "\r\n"), nil
}
