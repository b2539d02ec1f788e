package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/engine/plan"
	"github.com/rowchute/rowchute/udx"
)

// report prints a job's summary, and returns its error. destination is empty
// if the rows were printed.
func (c *jobCommand) report(s rowchute.Summary, err error, destination string) error {
	if err == nil && s.Rejected > 0 {
		c.status = exitRejects
	}
	var usage *udx.UsageError
	switch {
	case c.json:
		c.printJSON(s, err)
	case err == nil && (!c.quiet || s.Rejected > 0):
		c.printSummary(s, destination)
	case errors.Is(err, udx.ErrPartlyLoaded):
		if errors.Is(err, context.Canceled) { // whose error is not printed
			fmt.Fprintf(c.stderr, "Stopped, and %s.\n", udx.ErrPartlyLoaded)
		}
	case err == nil, destination == "", errors.As(err, &usage), errors.Is(err, udx.ErrCommitUnknown):
	case s.Rows > 0:
		fmt.Fprintf(c.stderr, "Stopped after committing %s.\n", count(s.Rows, "row"))
	default:
		fmt.Fprintln(c.stderr, "Nothing was committed.")
	}
	return err
}

func (c *jobCommand) printJSON(s rowchute.Summary, err error) {
	line := struct {
		Job   string `json:"job,omitempty"`
		OK    bool   `json:"ok"`
		Error string `json:"error,omitempty"`
		// Partial marks a failure that may have stored rows besides those counted.
		Partial bool `json:"partial,omitempty"`
		rowchute.Summary
	}{Job: c.jobName, OK: err == nil, Partial: errors.Is(err, udx.ErrPartlyLoaded), Summary: s}
	if err != nil {
		line.Error = safe(err.Error())
	}
	_ = json.NewEncoder(c.stderr).Encode(line) // there is nowhere left to report it
}

func (c *jobCommand) printSummary(s rowchute.Summary, destination string) {
	line := "Printed " + count(s.Rows, "row")
	if destination != "" {
		line = "Loaded " + count(s.Rows, "row") + " into "
		if len(s.Tables) == 1 {
			line += s.Tables[0].Name + " in "
		} else if len(s.Tables) > 1 {
			line += count(int64(len(s.Tables)), "table") + " in "
		}
		line += destination
	}
	took := time.Duration(s.Seconds * float64(time.Second))
	facts := []string{took.Round(time.Millisecond).String()}
	switch {
	case s.Bytes > 0:
		facts = append([]string{humanize.Bytes(uint64(s.Bytes))}, facts...)
		if took > 50*time.Millisecond && s.Bytes >= humanize.MByte {
			facts = append(facts, humanize.Bytes(uint64(float64(s.Bytes)/s.Seconds))+"/s")
		}
	case took > 50*time.Millisecond && s.Rows >= 1000:
		facts = append(facts, humanize.Comma(int64(float64(s.Rows)/s.Seconds))+" rows/s")
	}
	if s.Inputs > 1 {
		facts = append([]string{count(s.Inputs, "input")}, facts...)
	}
	fmt.Fprintf(c.stderr, "%s (%s)\n", safe(line), strings.Join(facts, ", "))
	for _, table := range s.Tables {
		rows := count(table.Rows, "row")
		if m := table.Merged; m != nil {
			rows += fmt.Sprintf(" (%s added, %s updated, %s collapsed)",
				humanize.Comma(m.Added), humanize.Comma(m.Updated), humanize.Comma(m.Collapsed))
		}
		if len(s.Tables) > 1 || table.Merged != nil {
			c.detail(table.Name, rows)
		}
	}
	if s.Rows == 0 && s.Rejected == 0 {
		fmt.Fprintln(c.stderr, "  there are no records to load")
	}
	c.printDetails(s)
}

func (c *jobCommand) printDetails(s rowchute.Summary) {
	for _, what := range slices.Sorted(maps.Keys(s.Notes)) {
		c.detail(what, s.Notes[what])
	}
	for _, what := range slices.Sorted(maps.Keys(s.Counts)) {
		c.detail(what, humanize.Comma(s.Counts[what]))
	}
	if len(s.Ignored) > 0 {
		c.detail("fields left out", plan.List(s.Ignored))
	}
	if s.Rejected > 0 {
		where := slices.DeleteFunc(
			[]string{humanize.Comma(s.Rejected), s.RejectsFile, s.RejectsTable},
			func(w string) bool { return w == "" },
		)
		c.detail("rejected", strings.Join(where, ", kept in "))
	}
}

func (c *jobCommand) detail(what, value string) {
	fmt.Fprintln(c.stderr, " ", safe(what+": "+value))
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
