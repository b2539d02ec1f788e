package fileset

import (
	"encoding/json"
	"fmt"

	"github.com/rowchute/rowchute/destinations/internal/columnar"
	"github.com/rowchute/rowchute/udx"
)

// Readers pass over names that start with an underscore or a dot.
const manifestName = "_rowchute.json"

// formatVersion is that of manifests and journals.
const formatVersion = 1

// manifest records a folder's columns, so that every load writes them with the
// same types and in the same order.
type manifest struct {
	Version     int            `json:"version"`
	Columns     []storedColumn `json:"columns"`
	PartitionBy []string       `json:"partition_by,omitempty"`
}

type storedColumn struct {
	Name      string         `json:"name,omitempty"`
	Kind      string         `json:"kind"`
	Length    int            `json:"length,omitempty"`
	Chars     int            `json:"chars,omitempty"`
	Precision int            `json:"precision,omitempty"`
	Scale     int            `json:"scale,omitempty"`
	Bits      int            `json:"bits,omitempty"`
	Members   []storedColumn `json:"members,omitempty"`
}

func encodeManifest(columns []udx.Column, partitionBy []string) ([]byte, error) {
	m := manifest{Version: formatVersion, PartitionBy: partitionBy}
	for _, c := range columns {
		m.Columns = append(m.Columns, storeColumn(c.Name, c.Type))
	}
	return json.MarshalIndent(m, "", "  ")
}

func storeColumn(name string, t udx.Type) storedColumn {
	c := storedColumn{name, t.Kind.String(), t.Length, t.Chars, t.Precision, t.Scale, t.Bits, nil}
	for _, m := range t.Members {
		c.Members = append(c.Members, storeColumn(m.Name, m.Type))
	}
	return c
}

func decodeManifest(text []byte) (columns []udx.Column, partitionBy []string, _ error) {
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, nil, err
	}
	if err := checkVersion(m.Version); err != nil {
		return nil, nil, err
	}
	for _, c := range m.Columns {
		t, err := c.udxType()
		if err != nil {
			return nil, nil, err
		}
		columns = append(columns, udx.Column{Name: c.Name, Type: t})
	}
	return columns, m.PartitionBy, nil
}

func checkVersion(version int) error {
	if version != formatVersion {
		return fmt.Errorf("it has format version %d, and this rowchute knows version %d", version, formatVersion)
	}
	return nil
}

func (c storedColumn) udxType() (udx.Type, error) {
	t := udx.Type{Length: c.Length, Chars: c.Chars, Precision: c.Precision, Scale: c.Scale, Bits: c.Bits}
	for t.Kind.String() != c.Kind {
		t.Kind++
		if t.Kind > udx.Other {
			return t, fmt.Errorf("%q is not a kind of column", c.Kind)
		}
	}
	for _, m := range c.Members {
		member, err := m.udxType()
		if err != nil {
			return t, err
		}
		t.Members = append(t.Members, udx.Member{Name: m.Name, Type: member})
	}
	members := map[udx.Kind]int{udx.List: 1, udx.Map: 2, udx.Struct: len(t.Members)}[t.Kind]
	if stored := columnar.Store(t, 9); stored.Kind != t.Kind || stored.Bits != t.Bits || len(t.Members) != members {
		return t, fmt.Errorf("files cannot hold the %s that it gives for %q", c.Kind, c.Name)
	}
	return t, nil
}
