package hbaserest

import (
	"context"
	"errors"
	"net/http"
)

type schema struct {
	Name     string   `json:"name"`
	Families []family `json:"ColumnSchema"`
}

type family struct {
	Name string `json:"name"`
}

// Families returns the table's column families, or nil if there is no such table.
func (c *Client) Families(ctx context.Context) (names []string, _ error) {
	var s schema
	// This is the first request, so a wrong address must not take long to fail.
	err := retry(ctx, attempts/2, func() error {
		_, err := c.send(ctx, http.MethodGet, "schema", nil, &s)
		return err
	})
	if hasStatus(err, http.StatusNotFound) {
		return nil, nil
	} else if err == nil && len(s.Families) == 0 {
		err = errors.New("the reply lists no column family; check that the port is the REST gateway's")
	}
	for _, f := range s.Families {
		names = append(names, f.Name)
	}
	return names, c.fail("describe", err)
}

// create makes the table, unless another load does so first, and returns its families.
//
// The gateway has no request that only creates. If the table has just appeared, a
// POST takes it offline for a moment and sets these families' options to their
// defaults, whereas a PUT would also drop its other families. So the request is a
// POST, and is never repeated: whatever the reply, what counts is that the table exists.
func (c *Client) create(ctx context.Context, families []string) ([]string, error) {
	s := schema{Name: c.Table}
	for _, name := range families {
		s.Families = append(s.Families, family{name})
	}
	_, failure := c.send(ctx, http.MethodPost, "schema", s, nil)
	if failure == nil {
		return families, nil
	}
	if final(failure) && !hasStatus(failure, http.StatusNotModified) {
		return nil, c.fail("create", failure)
	}
	// A table that is still being made may not be found yet.
	var found []string
	err := retry(ctx, attempts, func() (err error) {
		found, err = c.Families(ctx)
		if found == nil && err == nil {
			return errNotYet
		}
		return err
	})
	if errors.Is(err, errNotYet) {
		return nil, c.fail("create", failure)
	}
	return found, err
}

var errNotYet = errors.New("the table does not exist yet")
