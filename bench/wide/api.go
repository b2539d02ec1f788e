package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/pprof"
	"time"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/destinations/text"
	"github.com/rowchute/rowchute/plugins"
)

// call is a job for the Go API. The suite runs it in a copy of itself, whose
// memory and CPU time are then the job's alone.
type call struct {
	rowchute.Settings
	Times   int
	Profile string
}

// run prints the last summary, with the seconds that one job took on average.
func (c call) run() {
	if c.Profile != "" {
		f, err := os.Create(c.Profile)
		harness.Must(err)
		defer f.Close()
		harness.Must(pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	registry, start := rowchute.NewRegistry(plugins.All()...), time.Now()
	var summary rowchute.Summary
	for range c.Times {
		if c.To == "" {
			printed := text.New()
			printed.Writer, c.Destination = io.Discard, printed
		}
		job, err := registry.NewJob(c.Settings)
		harness.Must(err)
		summary, err = job.Run(context.Background())
		harness.Must(err)
	}
	summary.Seconds = time.Since(start).Seconds() / float64(c.Times)
	harness.Must(json.NewEncoder(os.Stderr).Encode(summary))
}
