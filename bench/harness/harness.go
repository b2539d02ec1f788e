// Package harness times whole processes side by side. Each folder beside it is
// a suite, which ./build.sh bench runs from the repository's top folder.
package harness

import (
	"bufio"
	"bytes"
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

// Rowchute is the program under test, as build.sh builds it.
const Rowchute = "bin/rowchute"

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
	// Measure also gives the time on all cores, and the standard error.
	CPUSeconds float64
	Log        []byte
}

// Race runs the contenders in turn, rounds times over, and prints a table in
// which each has done the given amount of work, in units such as "MB".
func Race(title string, amount float64, unit string, rounds int, contenders ...Contender) []Result {
	results := make([]Result, len(contenders))
	times := make([][]float64, len(contenders))
	for range rounds {
		for i, c := range contenders {
			once := Measure(c)
			times[i] = append(times[i], once.Seconds)
			results[i].MemoryMB = max(results[i].MemoryMB, once.MemoryMB)
		}
	}
	fmt.Printf("\n%s\n", title)
	for i, c := range contenders {
		slices.Sort(times[i])
		r := &results[i]
		r.Seconds = times[i][rounds/2]
		fmt.Printf("  %-36s %8.3f s %10.0f %s/s %7.0f MB\n", c.Name, r.Seconds, amount/r.Seconds, unit, r.MemoryMB)
	}
	return results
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
