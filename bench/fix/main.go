// Command fix times FIX logs to rows against QuickFIX C++.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

var (
	megabytes = flag.Int("mb", 200, "the size of each log")
	rounds    = flag.Int("rounds", 3, "how often each command runs")
)

// shape is a kind of log, with every tag that it has, so that all contenders print them all.
type shape struct {
	name, tags string
	step       func(*session)
	groups     bool
}

func main() {
	flag.Parse()
	peer := harness.Path("quickfix")
	// The library's headers have exception specifications, which C++17 dropped.
	harness.Output("g++", "-std=c++14", "-O3", "-march=native", "-w", "-o", peer, "bench/fix/peer/quickfix.cpp", "-lquickfix")
	race(peer, shape{"orders", "8,9,10,35,34,49,52,56,1,6,11,14,17,21,31,32,37,38,39,40,44,54,55,58,59,60,150,151", order, false})
	race(peer, shape{"market-data", "8,9,10,35,34,49,52,56,55,262,268,279,269,270,271,273,290", quote, true})

	const small = "examples/fix/market-data.fix"
	start := harness.Race("A small log", 1, "file", 21, harness.Contender{Name: "rowchute", Args: []string{harness.Rowchute, "rows", small}})
	harness.AtMost("start to exit, ms", start[0].Seconds*1000, 20)
}

func race(peer string, s shape) {
	log := func(mb int) string {
		return harness.Generate(fmt.Sprintf("%s-%d.fix", s.name, mb), writeLog(mb*1e6, s.step))
	}
	quickfix := func(log string) []string {
		if !s.groups {
			return []string{peer, log, s.tags}
		}
		module := harness.Output("go", "list", "-m", "-f", "{{.Dir}}", "github.com/quickfixgo/quickfix")
		return []string{peer, log, s.tags, filepath.Join(strings.TrimSpace(string(module)), "spec", "FIX44.xml")}
	}
	rows := func(log string, more ...string) []string {
		return append([]string{harness.Rowchute, "rows", log}, more...)
	}
	onePass := []string{"--types", "text", "--columns", "FIX" + strings.ReplaceAll(s.tags, ",", ",FIX")}
	if sample := log(20); !bytes.Equal(harness.Output(quickfix(sample)...), harness.Output(rows(sample, onePass...)...)) {
		harness.Must(errors.New("the rows of " + sample + " differ from QuickFIX's"))
	}

	path := log(*megabytes)
	contenders := []harness.Contender{
		{Name: "QuickFIX C++", Args: quickfix(path)},
		{Name: "rowchute, one pass", Args: rows(path, onePass...)},
		{Name: "rowchute, typed", Args: rows(path)},
		{Name: "rowchute --flex", Args: rows(path, "--flex")},
	}
	if s.groups {
		contenders = append(contenders,
			harness.Contender{Name: "rowchute --repeats json", Args: rows(path, "--repeats", "json")},
			harness.Contender{Name: "rowchute --repeats tables", Args: rows(path, "--repeats", "tables", "--table", "t", "--pick", "t_FIX268")})
	}
	r := harness.Race(fmt.Sprintf("FIX %s, %d MB", s.name, *megabytes), float64(*megabytes), "MB", *rounds, contenders...)
	harness.AtLeast("one pass, times QuickFIX's speed", r[0].Seconds/r[1].Seconds, 8)
	harness.AtMost("typed, times the one-pass time", r[2].Seconds/r[1].Seconds, 2)
	harness.AtLeast("--flex, share of one-pass speed", r[1].Seconds/r[3].Seconds, 0.5)
	if s.groups {
		harness.AtLeast("json, share of typed speed", r[2].Seconds/r[4].Seconds, 0.5)
		harness.AtLeast("tables, share of typed speed", r[2].Seconds/r[5].Seconds, 0.5)
	}
	var memory float64
	for _, result := range r[1:] {
		memory = max(memory, result.MemoryMB)
	}
	harness.AtMost("memory, MB", memory, 100)
}
