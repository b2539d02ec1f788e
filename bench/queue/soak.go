package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv"
)

// soak compares the last quarter of a continuous run with its second.
func (s servers) soak(span time.Duration, rate int) {
	port, err := testenv.FreePort()
	harness.Must(err)
	address, config := fmt.Sprint("127.0.0.1:", port), harness.Path("soak.yaml")
	text := fmt.Sprintf("version: 1\nmetrics: %s\njobs:\n  soak: {from: %q, to: %q, continuous: true}\n", address, s.broker.URL("/queue/soak"), s.database)
	harness.Must(os.WriteFile(config, []byte(text), 0o600))
	serve, err := testenv.Start(exec.CommandContext(context.Background(), harness.Rowchute, "serve", "--config", config), harness.Path("soak.log"), testenv.Listening(address))
	harness.Must(err)
	defer serve.Stop(syscall.SIGTERM)

	var memory, goroutines []float64
	sent, ledger := 0, 0
	fmt.Printf("\n%d messages a second for %v\n", rate, span)
	for start, ticks := time.Now(), time.Tick(time.Second); time.Since(start) < span; <-ticks {
		bodies := make([]string, rate)
		for i := range bodies {
			bodies[i] = strings.ReplaceAll(order, "{n}", strconv.Itoa(sent+i))
		}
		harness.Must(s.broker.Send("/queue/soak", bodies))
		sent += rate
		m := scrape(address)
		memory, goroutines = append(memory, m["process_resident_memory_bytes"]/1e6), append(goroutines, m["go_goroutines"])
		if m[rowsMetric] > 0 {
			ledger = max(ledger, s.number("select count(*) from rowchute_ledger"))
		}
		if n := len(memory); n%60 == 0 {
			fmt.Printf("  %4.0f s %9.0f rows %5.0f MB %3.0f goroutines\n", time.Since(start).Seconds(), m[rowsMetric], memory[n-1], goroutines[n-1])
		}
	}
	for end := time.Now().Add(time.Minute); int(scrape(address)[rowsMetric]) < sent && time.Now().Before(end); {
		time.Sleep(time.Second)
	}
	if rows := s.number("select count(*) from soak"); rows != sent || s.number("select count(distinct id) from soak") != sent {
		harness.Must(fmt.Errorf("%d messages gave %d rows\n%s", sent, rows, serve.Log()))
	}
	fmt.Printf("  %d messages, each stored once; at most %d entries in the ledger\n", sent, ledger)
	harness.AtMost("memory, late over early", median(memory, 3)/median(memory, 1), 1.1)
	harness.AtMost("goroutines, late less early", median(goroutines, 3)-median(goroutines, 1), 2)
	harness.AtMost("peak memory, MB", slices.Max(memory), 100)
}

const rowsMetric = `rowchute_job_rows_total{name="soak"}`

// median is that of a quarter of the samples, counted from 0.
func median(samples []float64, quarter int) float64 {
	n := len(samples)
	sorted := slices.Sorted(slices.Values(samples[n*quarter/4 : n*(quarter+1)/4]))
	return sorted[len(sorted)/2]
}

func scrape(address string) map[string]float64 {
	response, err := http.Get("http://" + address + "/metrics")
	harness.Must(err)
	defer response.Body.Close()
	metrics := map[string]float64{}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		name, value, _ := strings.Cut(lines.Text(), " ")
		metrics[name], _ = strconv.ParseFloat(value, 64) // comments are no numbers
	}
	return metrics
}
