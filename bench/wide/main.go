// Command wide times many kinds of input and output, so that none is slow unnoticed.
// It has no peers: a line that is far below its neighbours is the finding.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/udx"
)

const tiny, large, huge = 1e3, 200e6, 2e9

var (
	pattern   = flag.String("run", "", "run only the cases whose names match this `pattern`")
	megabytes = flag.Int("mb", 50, "the size of the inputs, where the case's name gives none")
	withHuge  = flag.Bool("huge", false, "add inputs of 2 GB")
	rounds    = flag.Int("rounds", 3, "how often each case runs")
	profile   = flag.String("profile", "", "run through the Go API, and leave the last case's CPU profile in this `file`")
	callJSON  = flag.String("call", "", "for the suite's own use")
)

func main() {
	flag.Parse()
	if *callJSON != "" {
		var c call
		harness.Must(json.Unmarshal([]byte(*callJSON), &c))
		c.run()
		return
	}
	wanted, err := regexp.Compile(*pattern)
	harness.Must(err)
	sizes, size := []int{tiny, large}, *megabytes*1e6
	if *withHuge {
		sizes = append(sizes, huge)
	}
	fmt.Println("MB/s counts the input as plain UTF-8. Types are inferred, except in one pass.")
	fmt.Println("Repeats are joined, unless the case has no flags.")
	fmt.Printf("%-44s %9s %9s %9s %8s %9s\n", "case", "MB/s", "ms", "CPU ms", "peak MB", "rows")
	for _, t := range slices.Concat(sizeTrials(sizes), inputTrials(size), shapeTrials(size), outputTrials(size)) {
		if wanted.MatchString(t.name) {
			t.run()
		}
	}
}

func (t trial) run() {
	path := t.input()
	if t.size == huge {
		defer os.Remove(path)
	}
	rows, size := t.shape.Count(path)
	if t.convert != nil {
		path = t.convert(path)
	}
	results := make([]harness.Result, *rounds)
	for i := range results {
		results[i] = t.measure(path, rows)
	}
	median := harness.Median(results)
	fmt.Printf("%-44s %9.1f %9.1f %9.1f %8.0f %9d\n", t.name, float64(size)/1e6/median.Seconds, 1e3*median.Seconds,
		1e3*median.CPUSeconds, median.MemoryMB, rows)
}

func (t trial) input() string {
	if t.files > 0 {
		return t.shape.Folder(t.files, t.size)
	}
	return t.shape.File(t.size)
}

// measure runs the trial once, and checks that it gave all the rows.
func (t trial) measure(path string, rows int64) harness.Result {
	c := call{Settings: rowchute.Settings{Sources: []string{path}, Params: map[string][]string{}}, Times: 1, Profile: *profile}
	for name, value := range t.params {
		c.Params[name] = []string{value}
	}
	if t.to != "" {
		dir, err := os.MkdirTemp("", "wide")
		harness.Must(err)
		defer os.RemoveAll(dir)
		c.To = fmt.Sprintf(t.to, dir)
	}
	var feed []string
	if t.piped {
		c.Sources[0], feed = "-", []string{"sh", "-c", `cat "$0" | "$@"`, path}
	}
	args, api := commandLine(c.Settings), t.api || *profile != ""
	if api {
		if t.size == tiny && t.files == 0 {
			c.Times = 500
		}
		self, err := os.Executable()
		harness.Must(err)
		text, err := json.Marshal(c)
		harness.Must(err)
		args = []string{self, "-call", string(text)}
	}
	result := harness.Measure(harness.Contender{Args: append(feed, args...)})

	var summary rowchute.Summary
	log := bytes.TrimSpace(result.Log)
	harness.Must(json.Unmarshal(log[bytes.LastIndexByte(log, '\n')+1:], &summary))
	if summary.Rows != rows {
		harness.Must(fmt.Errorf("%s gave %d rows, and not %d", t.name, summary.Rows, rows))
	}
	if api {
		result.Seconds, result.CPUSeconds = summary.Seconds, result.CPUSeconds/float64(c.Times)
	}
	return result
}

func commandLine(s rowchute.Settings) []string {
	args := []string{harness.Rowchute, "rows", s.Sources[0], "--json"}
	if s.To != "" {
		args = append(args, "--to", s.To)
		args[1] = "load"
	}
	for name, values := range s.Params {
		args = append(args, udx.Param{Name: name}.Flag()+"="+values[0])
	}
	return args
}
