package hbaserest

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/backoff"
)

// anyRow stands in the URL of a request whose body has the keys.
const anyRow = "rows"

const maxQueryBytes = 4000

// addressable reports whether every gateway reads a key in a URL as that key.
// Others would be taken for a route, a range or a prefix, or be decoded twice.
func addressable(key []byte) bool {
	text := string(key)
	return len(key) > 0 && len(key) <= maxQueryBytes/8 && utf8.Valid(key) && !strings.ContainsFunc(text, unicode.IsControl) &&
		!strings.ContainsAny(text, `%+,/*\;{}`) && !strings.HasPrefix(text, "multiget") &&
		!slices.Contains([]string{".", "..", "schema", "scanner", "regions", "exists"}, text)
}

func (c *Client) multiget(ctx context.Context, keys [][]byte) (rows []Row, _ error) {
	for len(keys) > 0 {
		query := "multiget?v=1"
		for ; len(keys) > 0 && len(query) < maxQueryBytes; keys = keys[1:] {
			query += "&row=" + url.QueryEscape(string(keys[0]))
		}
		var found cellSet
		if err := c.call(ctx, http.MethodGet, query, nil, &found); err != nil && !hasStatus(err, http.StatusNotFound) {
			return nil, err
		}
		rows = append(rows, found.Rows...)
	}
	return rows, nil
}

// fetch returns those of the rows that exist.
func (c *Client) fetch(ctx context.Context, keys [][]byte) ([]Row, error) {
	rows, err := c.multiget(ctx, slices.DeleteFunc(slices.Clone(keys), func(key []byte) bool { return !addressable(key) }))
	if err != nil {
		return nil, c.fail("read", err)
	}
	for _, key := range slices.DeleteFunc(slices.Clone(keys), addressable) {
		err := c.Scan(ctx, Range{key, After(key)}, nil, func(row Row) error {
			rows = append(rows, row)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// deleteCells deletes cells that were just read. A checked delete is the one kind
// that takes its key in the body, and so works for any key.
func (c *Client) deleteCells(ctx context.Context, key []byte, cells []Cell) error {
	for _, cell := range cells {
		err := c.call(ctx, http.MethodPut, anyRow+"?check=delete", cellSet{[]Row{{key, []Cell{cell}}}}, nil)
		// If it is not modified, it has been deleted or written again since.
		if err != nil && !hasStatus(err, http.StatusNotModified) {
			return c.fail("delete from", err)
		}
	}
	return nil
}

func (c *Client) deleteRow(ctx context.Context, key []byte) error {
	if addressable(key) {
		return c.fail("delete from", c.call(ctx, http.MethodDelete, url.PathEscape(string(key)), nil, nil))
	}
	rows, err := c.fetch(ctx, [][]byte{key})
	if len(rows) == 0 {
		return err
	}
	return c.deleteCells(ctx, key, rows[0].Cells)
}

// outlastDelete waits for the next millisecond, since HBase hides a cell that is
// written in the same one as a delete.
func outlastDelete(ctx context.Context) error { return backoff.Sleep(ctx, 2*time.Millisecond) }

// put is a row to write. HBase has no NULL, so nulls are columns to delete.
type put struct {
	Row
	nulls [][]byte
}

func (c *Client) put(ctx context.Context, puts []put) error {
	var set cellSet
	var sparse [][]byte
	nulls := map[string][][]byte{}
	for _, p := range puts {
		set.Rows = append(set.Rows, p.Row)
		if len(p.nulls) > 0 {
			sparse, nulls[string(p.Key)] = append(sparse, p.Key), p.nulls
		}
	}
	old, err := c.fetch(ctx, sparse)
	if err != nil {
		return err
	}
	if err := c.call(ctx, http.MethodPut, anyRow, set, nil); err != nil {
		return c.fail("write to", err)
	}
	deleted := false
	for _, row := range old {
		stale := slices.DeleteFunc(row.Cells, func(cell Cell) bool {
			return !slices.ContainsFunc(nulls[string(row.Key)], func(column []byte) bool { return bytes.Equal(column, cell.Column) })
		})
		if err := c.deleteCells(ctx, row.Key, stale); err != nil {
			return err
		}
		deleted = deleted || len(stale) > 0
	}
	if deleted {
		return outlastDelete(ctx)
	}
	return nil
}
