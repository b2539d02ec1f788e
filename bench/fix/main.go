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
	"github.com/rowchute/rowchute/bench/inputs"
)

var (
	megabytes = flag.Int("mb", 200, "the size of each log")
	rounds    = flag.Int("rounds", 3, "how often each command runs")
)

func main() {
	flag.Parse()
	peer := harness.Path("quickfix")
	// The library's headers have exception specifications, which C++17 dropped.
	harness.Output("g++", "-std=c++14", "-O3", "-march=native", "-w", "-o", peer, "bench/fix/peer/quickfix.cpp", "-lquickfix")
	race(peer, inputs.FIXOrders, false)
	race(peer, inputs.FIXMarketData, true)

	const small = "examples/fix/market-data.fix"
	start := harness.Race("A small log", 1, "file", 21, harness.Contender{Name: "rowchute", Args: []string{harness.Rowchute, "rows", small}})
	harness.AtMost("start to exit, ms", start[0].Seconds*1000, 20)
}

func race(peer string, s inputs.Shape, groups bool) {
	tags := strings.Join(s.Paths, ",")
	quickfix := func(log string) []string {
		if !groups {
			return []string{peer, log, tags}
		}
		module := harness.Output("go", "list", "-m", "-f", "{{.Dir}}", "github.com/quickfixgo/quickfix")
		return []string{peer, log, tags, filepath.Join(strings.TrimSpace(string(module)), "spec", "FIX44.xml")}
	}
	rows := func(log string, more ...string) []string {
		return append([]string{harness.Rowchute, "rows", log}, more...)
	}
	onePass := []string{"--types", "text", "--columns", s.Columns()}
	if sample := s.File(min(*megabytes, 20) * 1e6); !bytes.Equal(harness.Output(quickfix(sample)...), harness.Output(rows(sample, onePass...)...)) {
		harness.Must(errors.New("the rows of " + sample + " differ from QuickFIX's"))
	}

	path := s.File(*megabytes * 1e6)
	contenders := []harness.Contender{
		{Name: "QuickFIX C++", Args: quickfix(path)},
		{Name: "rowchute, one pass", Args: rows(path, onePass...)},
		{Name: "rowchute, typed", Args: rows(path, "--repeats", "join")},
		{Name: "rowchute --flex", Args: rows(path, "--flex")},
		{Name: "rowchute, no flags", Args: rows(path)},
	}
	if groups {
		contenders = append(contenders,
			harness.Contender{Name: "rowchute --repeats json", Args: rows(path, "--repeats", "json")},
			harness.Contender{Name: "rowchute --repeats tables", Args: rows(path, "--repeats", "tables", "--table", "t", "--pick", "t_FIX268")})
	}
	r := harness.Race(fmt.Sprintf("FIX %s, %d MB", s.Name, *megabytes), float64(*megabytes), "MB", *rounds, contenders...)
	harness.AtLeast("one pass, times QuickFIX's speed", r[0].Seconds/r[1].Seconds, 8)
	harness.AtMost("typed, times the one-pass time", r[2].Seconds/r[1].Seconds, 2)
	harness.AtLeast("--flex, share of one-pass speed", r[1].Seconds/r[3].Seconds, 0.5)
	if groups {
		harness.AtLeast("json, share of typed speed", r[2].Seconds/r[5].Seconds, 0.5)
		harness.AtLeast("tables, share of typed speed", r[2].Seconds/r[6].Seconds, 0.5)
	}
	var memory float64
	for _, result := range r[1:] {
		memory = max(memory, result.MemoryMB)
	}
	harness.AtMost("memory, MB", memory, 100)
}
