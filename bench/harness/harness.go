// Package harness times whole processes side by side. Each folder beside it is
// a suite, which ./build.sh bench runs from the repository's top folder.
package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Rowchute is the program under test: the one that $ROWCHUTE names, or else the
// one that build.sh builds.
var Rowchute = cmp.Or(os.Getenv("ROWCHUTE"), "bin/rowchute")

// Must ends the suite on an error.
func Must(err error) {
	if err != nil {
		log.Panic(err) // unlike an exit, this lets a suite stop its servers
	}
}

// Path returns a path in the folder for generated inputs and compiled peers.
func Path(name string) string {
	dir := filepath.Join(os.TempDir(), "rowchute-bench")
	Must(os.MkdirAll(dir, 0o755))
	return filepath.Join(dir, name)
}

// Generate returns the path of an input, which write makes unless an earlier run did.
func Generate(name string, write func(*bufio.Writer)) string {
	path := Path(name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	f, err := os.Create(path + ".part")
	Must(err)
	w := bufio.NewWriterSize(f, 1<<20)
	write(w)
	Must(w.Flush())
	Must(f.Close())
	Must(os.Rename(f.Name(), path))
	return path
}

// Megabytes returns the size of all the files that match a pattern.
func Megabytes(pattern string) (total float64) {
	paths, err := filepath.Glob(pattern)
	Must(err)
	for _, path := range paths {
		info, err := os.Stat(path)
		Must(err)
		total += float64(info.Size()) / 1e6
	}
	return total
}

// Remover returns a function that removes paths, and all that they hold.
func Remover(paths ...string) func() {
	return func() {
		for _, path := range paths {
			Must(os.RemoveAll(path))
		}
	}
}

// Agree ends the suite unless a contender's result is the one wanted.
func Agree[T comparable](what string, got, want T) {
	if got != want {
		Must(fmt.Errorf("%s: got %v, want %v", what, got, want))
	}
}

// Output runs a command that is not timed, and returns its standard output.
func Output(args ...string) []byte {
	var stdout bytes.Buffer
	run(args, func(cmd *exec.Cmd) { cmd.Stdout = &stdout })
	return stdout.Bytes()
}

// run returns the command's standard error.
func run(args []string, prepare func(*exec.Cmd)) []byte {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), args[0], args[1:]...)
	cmd.Stderr = &stderr
	prepare(cmd)
	if err := cmd.Run(); err != nil {
		Must(fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &stderr))
	}
	return stderr.Bytes()
}

// Contender is a command to time. Its standard output is discarded.
type Contender struct {
	Name string
	Args []string
	// Before, if set, runs ahead of each round and is not timed.
	Before func()
}

// Result is a contender's median time and its highest resident memory.
type Result struct {
	Seconds, MemoryMB float64
	// CPUSeconds is the time on all cores, and Log the standard error, of the median round.
	CPUSeconds float64
	Log        []byte
}

// Race runs the contenders in turn, rounds times over, and prints a table in
// which each has done the given amount of work, in units such as "MB".
func Race(title string, amount float64, unit string, rounds int, contenders ...Contender) []Result {
	runs := make([][]Result, len(contenders))
	for range rounds {
		for i, c := range contenders {
			runs[i] = append(runs[i], Measure(c))
		}
	}
	fmt.Printf("\n%s\n", title)
	results := make([]Result, len(contenders))
	for i, c := range contenders {
		r := Median(runs[i])
		fmt.Printf("  %-36s %8.3f s %10.1f %s/s %7.0f MB %5.1f cores\n",
			c.Name, r.Seconds, amount/r.Seconds, unit, r.MemoryMB, r.CPUSeconds/r.Seconds)
		results[i] = r
	}
	return results
}

// Median returns the run that took the median time, with the highest memory of all.
func Median(runs []Result) Result {
	slices.SortFunc(runs, func(a, b Result) int { return cmp.Compare(a.Seconds, b.Seconds) })
	median := runs[len(runs)/2]
	for _, run := range runs {
		median.MemoryMB = max(median.MemoryMB, run.MemoryMB)
	}
	return median
}

// Measure runs a contender once.
func Measure(c Contender) Result {
	if c.Before != nil {
		c.Before()
	}
	// A child's own peak would start at this process's, so GNU time measures it.
	report := Path("memory." + strconv.Itoa(os.Getpid()))
	defer os.Remove(report)
	start := time.Now()
	var timer *exec.Cmd
	stderr := run(append([]string{"/usr/bin/time", "-f", "%M", "-o", report}, c.Args...), func(cmd *exec.Cmd) { timer = cmd })
	seconds := time.Since(start).Seconds()
	text, err := os.ReadFile(report)
	Must(err)
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	Must(err)
	cpu := timer.ProcessState.UserTime() + timer.ProcessState.SystemTime()
	return Result{Seconds: seconds, MemoryMB: kib * 1024 / 1e6, CPUSeconds: cpu.Seconds(), Log: stderr}
}

// AtLeast prints a figure beside the goal that it must reach.
func AtLeast(what string, got, goal float64) { verdict(what, got, "at least", goal, got >= goal) }

// AtMost prints a figure beside the goal that it must not pass.
func AtMost(what string, got, goal float64) { verdict(what, got, "at most", goal, got <= goal) }

func verdict(what string, got float64, bound string, goal float64, met bool) {
	word := "met"
	if !met {
		word = "MISSED"
	}
	fmt.Printf("  %-36s %8.2f   goal: %s %g, %s\n", what, got, bound, goal, word)
}
