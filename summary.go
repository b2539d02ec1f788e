package rowchute

import (
	"maps"
	"slices"

	"github.com/rowchute/rowchute/udx"
)

// Summary is what a job did. After a failure it counts only what was committed.
type Summary struct {
	// Rows were stored, in all the tables.
	Rows int64 `json:"rows"`
	// Rejected records are in RejectsFile, and rejected messages in RejectsTable.
	Rejected     int64  `json:"rejected"`
	RejectsFile  string `json:"rejects_file,omitempty"`
	RejectsTable string `json:"rejects_table,omitempty"`
	// Inputs counts files and messages, and Bytes their size.
	Inputs  int64          `json:"inputs"`
	Bytes   int64          `json:"bytes"`
	Seconds float64        `json:"seconds"`
	Tables  []TableSummary `json:"tables"`
	// Ignored names the fields that had no column.
	Ignored []string `json:"ignored,omitempty"`
	// Counts and Notes come from the plugins.
	Counts map[string]int64  `json:"counts,omitempty"`
	Notes  map[string]string `json:"notes,omitempty"`
	// Inferred is set for a job with Profile.
	Inferred []TableSummary `json:"inferred,omitempty"`
}

// TableSummary is what a job did to one table.
type TableSummary struct {
	Name    string `json:"name"`
	Rows    int64  `json:"rows"`
	Created bool   `json:"created"`
	// DDL is what was run, or for a plan what would be.
	DDL []string `json:"ddl,omitempty"`
	// Table has the columns that were loaded.
	Table udx.Table `json:"-"`
}

// add takes in one transaction.
func (s *Summary) add(t Summary) {
	s.Rows, s.Rejected = s.Rows+t.Rows, s.Rejected+t.Rejected
	s.Inputs, s.Bytes = s.Inputs+t.Inputs, s.Bytes+t.Bytes
	if t.RejectsFile != "" {
		s.RejectsFile = t.RejectsFile
	}
	if t.RejectsTable != "" {
		s.RejectsTable = t.RejectsTable
	}
	for _, table := range t.Tables {
		i := slices.IndexFunc(s.Tables, func(known TableSummary) bool { return udx.SameName(known.Name, table.Name) })
		if i < 0 {
			s.Tables = append(s.Tables, table)
			continue
		}
		s.Tables[i].Rows += table.Rows
		s.Tables[i].DDL = append(s.Tables[i].DDL, table.DDL...)
	}
	for _, name := range t.Ignored {
		if !slices.Contains(s.Ignored, name) {
			s.Ignored = append(s.Ignored, name)
		}
	}
	if s.Counts == nil {
		s.Counts, s.Notes = map[string]int64{}, map[string]string{}
	}
	for what, n := range t.Counts {
		s.Counts[what] += n
	}
	maps.Copy(s.Notes, t.Notes)
	s.Inferred = t.Inferred
}
