package verticatest

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"modernc.org/sqlite"
)

// castTargets are the first words of the types that the store keeps as text.
var castTargets = []string{
	"VARCHAR", "LONG", "NUMERIC", "FLOAT", "UUID", "DATE", "TIME", "TIMETZ", "TIMESTAMP", "TIMESTAMPTZ", "VARBINARY",
}

// conversions are Vertica's functions on text. A NULL argument gives NULL.
var conversions = map[string]func(args []string) (string, error){
	"uuid_generate": func([]string) (string, error) { return uuid.NewString(), nil },
	"throw_error":   func(args []string) (string, error) { return "", errors.New("USER GENERATED ERROR: " + args[0]) },
	"replace":       func(args []string) (string, error) { return strings.ReplaceAll(args[0], args[1], args[2]), nil },
	"to_char":       toChar,
	"chr": func(args []string) (string, error) {
		var code rune
		_, err := fmt.Sscanf(args[0], "%d", &code)
		return string(code), err
	},
	"regexp_replace": func(args []string) (string, error) {
		pattern, err := regexp.Compile(args[1])
		if err != nil {
			return "", err
		}
		return pattern.ReplaceAllString(args[0], strings.ReplaceAll(args[2], `\1`, "${1}")), nil
	},
}

func addConversions() {
	for name, convert := range conversions {
		call := func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if slices.ContainsFunc(args, func(v driver.Value) bool { return v == nil }) {
				return nil, nil
			}
			texts := make([]string, len(args))
			for i, v := range args {
				texts[i] = fmt.Sprint(v)
			}
			return convert(texts)
		}
		sqlite.MustRegisterScalarFunction("vertica_"+name, -1, call)
	}
}

func toChar(args []string) (string, error) {
	format := strings.NewReplacer("YYYY", "2006", "MM", "01", "DD", "02",
		"HH24", "15", "MI", "04", "SS", "05", "US", "000000")
	for _, layout := range []string{time.DateOnly, time.DateTime, time.TimeOnly} {
		for _, zone := range []string{"", "Z07", "Z07:00"} {
			if moment, err := time.Parse(layout+zone, args[0]); err == nil {
				return moment.UTC().Format(format.Replace(args[1])), nil
			}
		}
	}
	return "", fmt.Errorf("TO_CHAR cannot format %q", args[0])
}
