package hbaserest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rowchute/rowchute/internal/backoff"
	"github.com/rowchute/rowchute/internal/client/kv"
	"github.com/rowchute/rowchute/udx"
)

// Row is a row with the latest version of its cells.
type Row struct {
	Key   []byte `json:"key"`
	Cells []Cell `json:"Cell"`
}

// Cell is a value of a column, which is FAMILY:QUALIFIER.
type Cell struct {
	Column []byte `json:"column"`
	Value  []byte `json:"$"`
}

type cellSet struct {
	Rows []Row `json:"Row"`
}

func (r *Row) bytes() int {
	n := len(r.Key)
	for _, c := range r.Cells {
		n += len(c.Column) + len(c.Value)
	}
	return n
}

// Range is the keys from Start up to but without Stop. An empty bound is open.
type Range struct{ Start, Stop []byte }

// After returns the first key past key.
func After(key []byte) []byte { return append(slices.Clip(key), 0) }

// Prefix is the range of the keys that start with prefix.
func Prefix(prefix []byte) Range {
	stop := bytes.Clone(prefix)
	for len(stop) > 0 && stop[len(stop)-1] == 0xFF {
		stop = stop[:len(stop)-1]
	}
	if len(stop) > 0 {
		stop[len(stop)-1]++
	}
	return Range{prefix, stop}
}

// Within returns the keys that are in both ranges.
func (r Range) Within(other Range) Range {
	if bytes.Compare(other.Start, r.Start) > 0 {
		r.Start = other.Start
	}
	if len(r.Stop) == 0 || len(other.Stop) > 0 && bytes.Compare(other.Stop, r.Stop) < 0 {
		r.Stop = other.Stop
	}
	return r
}

func (r Range) empty() bool { return len(r.Stop) > 0 && bytes.Compare(r.Start, r.Stop) >= 0 }

// Regions cuts a range where the table's regions start.
func (c *Client) Regions(ctx context.Context, keys Range) ([]Range, error) {
	var info struct {
		Regions []struct {
			Start []byte `json:"startKey"`
		} `json:"Region"`
	}
	if err := c.call(ctx, http.MethodGet, "regions", nil, &info); err != nil {
		return nil, c.fail("list the regions of", err)
	}
	// During a split the list may have overlaps or holes, so only its cuts are used.
	cuts := [][]byte{nil}
	for _, region := range info.Regions {
		cuts = append(cuts, region.Start)
	}
	slices.SortFunc(cuts, bytes.Compare)
	cuts = append(slices.CompactFunc(cuts, bytes.Equal), nil)
	var ranges []Range
	for i := range len(cuts) - 1 {
		if r := keys.Within(Range{cuts[i], cuts[i+1]}); !r.empty() {
			ranges = append(ranges, r)
		}
	}
	return ranges, nil
}

// A page is sized in cells, by the cells of the page before it.
const firstPageCells, maxPageCells, pageBytes = 100, 20000, 1 << 20

// scan is the progress through a range, which outlasts any one scanner.
type scan struct {
	*Client
	keys    Range
	columns [][]byte
	visit   func(Row) error
	// held is the last row seen, whose cells may go on in the next page.
	held      Row
	heldBytes int
	pageCells int
	// complete says that the gateway has vouched for the end of the rows.
	complete bool
	// stop is an error that no new scanner can cure.
	stop error
}

// Scan visits a range's rows in order, each once and whole. If columns or
// families are given, it visits only those cells, and the rows that have any.
//
// A scanner moves on with each request, so after a failure a new one starts at
// the last row seen. The gateway reports a scanner's I/O errors as the end of the
// rows, so an end counts only when checkEnd proves it or, where that cannot, when
// a new scanner finds the last row again and no other.
func (c *Client) Scan(ctx context.Context, keys Range, columns [][]byte, visit func(Row) error) error {
	s := &scan{Client: c, keys: keys, columns: columns, visit: visit, pageCells: firstPageCells}
	for failures, ended := 0, false; ; {
		last := s.held.Key
		err := s.run(ctx)
		moved := s.held.Key != nil && !bytes.Equal(s.held.Key, last)
		if moved {
			failures = 0
		}
		switch {
		case s.stop != nil:
			return s.stop
		case err != nil:
			// A scanner that has expired, or that another gateway holds, is not found.
			failures++
			if failures == attempts || final(err) && !hasStatus(err, http.StatusNotFound) {
				return c.fail("scan", err)
			}
			if err := backoff.Sleep(ctx, kv.Backoff(failures)); err != nil {
				return err
			}
		case !s.complete && (moved || !ended):
			ended = true
		case s.held.Key != nil:
			return visit(s.held)
		default:
			return nil
		}
	}
}

// checkEnd asks for the next row by a scan with no scanner, which does report its
// errors. That takes its keys and columns only as text.
func (s *scan) checkEnd(ctx context.Context) error {
	rest := s.keys
	if s.held.Key != nil && s.held.Cells == nil {
		return fmt.Errorf("the row %q was there a moment ago; its region is down, or it was just deleted", s.held.Key)
	} else if s.held.Key != nil {
		rest.Start = After(s.held.Key)
	}
	query := url.Values{"startrow": {string(rest.Start)}, "limit": {"1"}}
	if utf8.Valid(rest.Stop) {
		query.Set("endrow", string(rest.Stop))
	}
	for _, column := range s.columns {
		if !plainColumn(column) {
			return nil
		}
		query.Add("column", string(column))
	}
	s.complete = rest.empty()
	if s.complete || !utf8.Valid(rest.Start) || len(query.Encode()) > maxQueryBytes {
		return nil
	}
	var next cellSet
	if _, err := s.send(ctx, http.MethodGet, "*?"+query.Encode(), nil, &next); err != nil {
		return err
	}
	if len(next.Rows) > 0 && !(Range{next.Rows[0].Key, rest.Stop}).empty() {
		return fmt.Errorf("the row %q exists, but scanners do not find it", next.Rows[0].Key)
	}
	s.complete = true
	return nil
}

// plainColumn reports whether a name outlasts the gateway's trimming and splitting of it.
func plainColumn(name []byte) bool {
	return utf8.Valid(name) && bytes.Count(name, []byte(":")) < 2 && !bytes.HasSuffix(name, []byte(":")) &&
		!bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' })
}

// run reads one scanner to its end, starting with the held row if there is one.
func (s *scan) run(ctx context.Context) error {
	request := struct {
		Start       []byte   `json:"startRow,omitempty"`
		Stop        []byte   `json:"endRow,omitempty"`
		Columns     [][]byte `json:"column,omitempty"`
		Batch       int      `json:"batch"`
		MaxVersions int      `json:"maxVersions"`
		CacheBlocks bool     `json:"cacheBlocks"`
	}{Start: s.keys.Start, Stop: s.keys.Stop, Columns: s.columns, Batch: firstPageCells, MaxVersions: 1}
	if s.held.Key != nil {
		request.Start, s.held.Cells, s.heldBytes = s.held.Key, nil, 0
	}
	header, err := s.send(ctx, http.MethodPut, "scanner", request, nil)
	if err != nil {
		return err
	}
	// Behind a proxy the gateway's own host may be out of reach, so only the id is used.
	scanner := "scanner/" + path.Base(header.Get("Location"))
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_, _ = s.send(ctx, http.MethodDelete, scanner, nil, nil) // it expires in any case
	}()
	for {
		cells, size := 0, 1
		_, err := s.send(ctx, http.MethodGet, fmt.Sprint(scanner, "?c=", s.pageCells), nil, page(func(row Row) error {
			cells, size, s.stop = cells+len(row.Cells), size+row.bytes(), s.take(row)
			return s.stop
		}))
		if err != nil {
			return err
		}
		// The gateway fills a page unless it has met the end, or an error.
		if cells < s.pageCells {
			return s.checkEnd(ctx)
		}
		s.pageCells = min(max(cells*pageBytes/size, 1), maxPageCells, 8*s.pageCells)
	}
}

func (s *scan) take(row Row) error {
	switch order := bytes.Compare(row.Key, s.held.Key); {
	case order < 0 || len(row.Key) == 0:
		return s.fail("scan", errors.New("the gateway sent rows out of order"))
	case order == 0:
		s.held.Cells = append(s.held.Cells, row.Cells...)
		s.heldBytes += row.bytes()
		if s.heldBytes > udx.MaxRecordBytes {
			return s.fail("scan", errLargeRow)
		}
		return nil
	case s.held.Cells != nil:
		if err := s.visit(s.held); err != nil {
			return err
		}
	}
	s.held, s.heldBytes = row, row.bytes()
	return nil
}
