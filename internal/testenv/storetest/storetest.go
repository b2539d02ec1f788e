// Package storetest runs whole jobs for the tests of DynamoDB and HBase.
package storetest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/destinations/text"
	jsonparser "github.com/rowchute/rowchute/parsers/json"
	"github.com/rowchute/rowchute/udx"
)

// Run runs a job. Each of params is NAME=VALUE, for the job or its plugins.
func Run(ctx context.Context, t testing.TB, from udx.Source, to udx.Destination, params ...string) (rowchute.Summary, error) {
	t.Helper()
	job := rowchute.NewJob()
	job.Sources, job.Parsers, job.Destination = []udx.Source{from}, []udx.Parser{jsonparser.New()}, to
	job.RejectsFile = filepath.Join(t.TempDir(), "rejects.jsonl")
	known := slices.Concat(job.Params(), from.Spec().Params, to.Spec().Params)
	for _, param := range params {
		name, value, _ := strings.Cut(param, "=")
		if err := known[slices.IndexFunc(known, func(p udx.Param) bool { return p.Name == name })].Set(value); err != nil {
			t.Fatal(err)
		}
	}
	return job.Run(ctx)
}

// JSON is a source of the given lines.
func JSON(lines ...string) udx.Source {
	return rowchute.Reader("input.jsonl", strings.NewReader(strings.Join(lines, "\n")))
}

// Rows returns a source's rows as JSON lines, sorted.
func Rows(t testing.TB, from udx.Source, params ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	if _, err := Run(t.Context(), t, from, text.New(), append(params, "format=jsonl", "output="+path)...); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' }))
}

// Equal compares JSON objects, whatever their order and that of their members.
func Equal(t testing.TB, got []string, want ...string) {
	t.Helper()
	normal := func(lines []string) (out []string) {
		for _, line := range lines {
			var members map[string]json.RawMessage
			if err := json.Unmarshal([]byte(line), &members); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			sorted, _ := json.Marshal(members) // it came from JSON
			out = append(out, string(sorted))
		}
		slices.Sort(out)
		return out
	}
	if got, want := normal(got), normal(want); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%.2000s\nwant\n%.2000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// ErrClosed is what Closed answers.
var ErrClosed = errors.New("closed to SQL")

// Closed is a udx.Guard that allows nothing.
type Closed struct{}

// Host implements udx.Guard.
func (Closed) Host(string) error { return ErrClosed }

// Path implements udx.Guard.
func (Closed) Path(string) error { return ErrClosed }

// Cloud implements udx.Guard.
func (Closed) Cloud(string) error { return ErrClosed }
