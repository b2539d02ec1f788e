package rowchute

import (
	"maps"
	"slices"

	"github.com/rowchute/rowchute/internal/engine"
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
	Name string `json:"name"`
	// Parent names the table whose row_id is in this one's parent_row_id, if there is one.
	Parent  string `json:"parent,omitempty"`
	Rows    int64  `json:"rows"`
	Created bool   `json:"created"`
	// Merged says what became of the rows of a merge into a database.
	Merged *udx.MergeCounts `json:"merged,omitempty"`
	// DDL is what was run, or for a plan what would be.
	DDL []string `json:"ddl,omitempty"`
	// Table has the columns that were loaded.
	Table udx.Table `json:"-"`
}

func (s *TableSummary) add(t TableSummary) {
	s.Rows, s.DDL = s.Rows+t.Rows, append(slices.Clip(s.DDL), t.DDL...)
	if t.Merged != nil {
		sum := *t.Merged
		if s.Merged != nil {
			sum.Added, sum.Updated = sum.Added+s.Merged.Added, sum.Updated+s.Merged.Updated
			sum.Collapsed += s.Merged.Collapsed
		}
		s.Merged = &sum
	}
}

// summarize describes one transaction.
func summarize(r engine.Result) Summary {
	s := Summary{
		Rows: r.Rows, Rejected: r.Rejected, RejectsFile: r.RejectsFile, RejectsTable: r.RejectsTable,
		Inputs: r.Inputs, Bytes: r.Bytes, Ignored: r.Ignored, Counts: r.Counts, Notes: r.Notes,
	}
	for _, table := range r.Tables {
		s.Tables = append(s.Tables, TableSummary(table))
	}
	for _, table := range r.Inferred {
		s.Inferred = append(s.Inferred, TableSummary(table))
	}
	return s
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
	places := map[string]int{}
	for i, table := range s.Tables {
		places[udx.FoldName(table.Name)] = i
	}
	for _, table := range t.Tables {
		if i, known := places[udx.FoldName(table.Name)]; known {
			s.Tables[i].add(table)
		} else {
			s.Tables = append(s.Tables, table)
		}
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
