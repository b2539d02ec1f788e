// Package secret reads passwords, and keeps them out of what rowchute prints.
package secret

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Mask stands in for a secret.
const Mask = "***"

var (
	// The last @ ends the password, since users do not always escape theirs.
	userInfo = regexp.MustCompile(`(://[^\s/:@]*:|(?i:thin|oci):[^\s/@]+/)\S*@`)
	property = regexp.MustCompile(`(?i)((?:password|passcode|pwd|secret|token|signature|credential)\w*\s*=\s*)(?:\{(?:[^}]|\}\})*\}|'[^']*'|[^\s&;]*)`)
)

// Redact masks the passwords in any URLs and connection strings in text.
func Redact(text string) string {
	return property.ReplaceAllString(userInfo.ReplaceAllString(text, "${1}"+Mask+"@"), "${1}"+Mask)
}

// RedactLocation is Redact for text that is one URL, whose password may hold spaces.
func RedactLocation(location string) string {
	if at := strings.LastIndexByte(location, '@'); at >= 0 && strings.Contains(location[:at], "://") {
		location = strings.Join(strings.Fields(location[:at]), "%20") + location[at:]
	}
	return Redact(location)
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
	return strings.TrimRight(string(data), "\r\n"), nil
}
