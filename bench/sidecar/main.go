// Command sidecar times COPY through the shim and the sidecar against the command
// line, and measures the sidecar's memory under many loads at once. The test host
// stands in for Vertica: it reads the file, and takes each typed value.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/udxhost"
)

var (
	only   = flag.String("run", "", "run only what matches this `pattern`: goals/xml, goals/fix, crowd, or a path's name")
	rounds = flag.Int("rounds", 5, "how often each contender runs")
	huge   = flag.Bool("huge", false, "add a file of 2 GB to the paths")
)

const (
	// share is how much of the command line's speed the relay must keep.
	share = 0.8
	loads = 16
	// memoryMB bounds the sidecar's resident memory under that many loads.
	memoryMB = 400
)

// host starts the test host.
var host []string

func main() {
	flag.Parse()
	var err error
	host, err = udxhost.Build(udxhost.Optimized)
	harness.Must(err)
	for _, j := range orders() {
		if wanted("goals/" + strings.ToLower(j.title)) {
			withSidecar("", func(*udxhost.Sidecar) { j.race() })
		}
	}
	if wanted("crowd") {
		withSidecar("", crowd)
	}
	timePaths()
}

func wanted(name string) bool { return regexp.MustCompile(*only).MatchString(name) }

func withSidecar(config string, use func(*udxhost.Sidecar)) {
	dir, err := os.MkdirTemp("", "udx")
	harness.Must(err)
	defer os.RemoveAll(dir)
	s, err := udxhost.Start(exec.CommandContext(context.Background(), harness.Rowchute), dir, config)
	harness.Must(err)
	defer s.Stop(syscall.SIGTERM)
	harness.Must(os.Setenv("ROWCHUTE_SOCKET", s.Socket))
	use(s)
}

func (j job) copy(more ...string) []string {
	args := slices.Concat(host, []string{"--file", j.file, "--print", "count", "--rejects", "abort", "--parser", j.parser}, more)
	for _, c := range j.columns {
		args = append(args, "--column", c[0]+" "+c[1])
	}
	return args
}

// agree checks that a statement prints what a command does, or how many rows that is.
func agree(command, statement []string) {
	want, got := harness.Output(command...), harness.Output(statement...)
	if slices.Contains(statement, "count") {
		want = fmt.Appendln(nil, bytes.Count(want, []byte("\n"))-bytes.Count(want, []byte("\\\n"))) // a value's own are escaped
	}
	if !bytes.Equal(got, want) {
		harness.Must(fmt.Errorf("the relay gave %.200q, and %q gave %.200q", got, command[:3], want))
	}
}

func (j job) race() {
	onePass := []string{harness.Rowchute, "rows", j.file}
	for _, c := range j.columns {
		onePass = append(onePass, "--columns", c[0], "--type", c[0]+"="+c[2])
	}
	pairs := []struct {
		what               string
		command, statement []string
	}{
		{"one pass", onePass, j.copy("--set", "profile=false")},
		{"with inference", joining("rows", []string{j.file}), j.copy()},
		{"to JSON", append(onePass[:3:3], "--format", "jsonl", "--flex"), slices.Concat(host, []string{"--file", j.file, "--filter", j.filter})},
	}
	var contenders []harness.Contender
	for _, p := range pairs {
		agree(p.command, p.statement)
		contenders = append(contenders,
			harness.Contender{Name: p.what + ": rowchute rows", Args: p.command},
			// The goals compare with output that is thrown away. A COPY has to receive it.
			harness.Contender{Name: p.what + ": rowchute rows | cat", Args: append([]string{"sh", "-c", `"$@" | cat`, "sh"}, p.command...)},
			harness.Contender{Name: p.what + ": relayed", Args: p.statement})
	}
	info, err := os.Stat(j.file)
	harness.Must(err)
	r := harness.Race(j.title+" through the relay (memory is the calling process's)", float64(info.Size())/1e6, "MB", *rounds, contenders...)
	for i, p := range pairs {
		discarded, piped, relayed := r[3*i].Seconds, r[3*i+1].Seconds, r[3*i+2].Seconds
		harness.AtLeast("share kept, "+p.what, discarded/relayed, share)
		fmt.Printf("  %-36s %8.2f\n", "  where the output is read", piped/relayed)
	}
}

func crowd(s *udxhost.Sidecar) {
	var running sync.WaitGroup
	jobs := orders()
	for i := range loads {
		running.Go(func() { harness.Output(jobs[i%len(jobs)].copy()...) })
	}
	running.Wait()
	fmt.Printf("\n%d loads at once\n", loads)
	harness.AtMost("the sidecar's peak memory, MB", peakMB(s), memoryMB)
}

func peakMB(s *udxhost.Sidecar) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID))
	harness.Must(err)
	peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	harness.Must(err)
	return peak * 1024 / 1e6
}
