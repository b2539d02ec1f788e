// Package verticatest gives tests a Vertica: the one that ROWCHUTE_TEST_VERTICA
// names, or else a stand-in.
//
// The stand-in speaks Vertica's wire protocol, but binds no parameters. It is
// strict where Vertica's manual says that Vertica is: lengths in bytes, rounding,
// DDL that commits, what ALTER refuses, and how COPY reads its input. SQLite runs
// its queries, so it does not judge their syntax, checks no value that an UPDATE
// computes, and lets one session write at a time.
package verticatest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/client/verticaconn"
)

// URL returns a URL whose search path is a new, empty schema. It has a query.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("ROWCHUTE_TEST_VERTICA")
	if server == "" {
		server = Start(t, Options{}).URL
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal("ROWCHUTE_TEST_VERTICA is not a URL")
	}
	schema := "rowchute_test_" + strings.ToLower(rand.Text())
	Query(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Query(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&search_path="+schema, "&")
	return u.String()
}

// Query runs statements in a session of their own, in UTC, and commits. It
// returns the rows of the last: a string for each value and nil for each NULL.
func Query(t testing.TB, location string, statements ...string) [][]any {
	t.Helper()
	rows, err := Try(location, statements...)
	if err != nil {
		t.Fatalf("%q: %v", statements, err)
	}
	return rows
}

// Try is Query for statements that may fail.
func Try(location string, statements ...string) (result [][]any, err error) {
	ctx := context.Background()
	config, err := verticaconn.Parse(location)
	if err != nil {
		return nil, err
	}
	conn, err := config.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var columns []*verticaconn.Column
	for _, sql := range append([]string{"SET TIME ZONE TO 'UTC'"}, statements...) {
		result = nil
		columns, err = conn.Query(ctx, sql, func(values [][]byte) error {
			row := make([]any, len(values))
			for i, v := range values {
				if v != nil {
					row[i] = string(v)
				}
			}
			result = append(result, row)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, row := range result {
		for i, v := range row {
			if text, ok := v.(string); ok && strings.HasSuffix(columns[i].DataTypeName, "BINARY") {
				data, _ := verticaconn.AppendBinary(nil, []byte(text)) // a bad one shows in the comparison
				row[i] = string(data)
			} else if ok && columns[i].DataTypeName == "BOOL" {
				row[i] = fmt.Sprint(text == "t")
			}
		}
	}
	_, err = conn.Strings(ctx, "COMMIT")
	return result, err
}
