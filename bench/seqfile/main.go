// Command seqfile times SequenceFiles to rows against Hadoop's reader with
// Thrift's generated Java classes, which gets a split and a thread for each core.
// Both are whole processes, so Java's start-up is measured and shown too.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/hadooptest"
)

const idl = "bench/seqfile/order.thrift"

var (
	rows    = flag.Int("rows", 1000000, "the records in each input")
	rounds  = flag.Int("rounds", 3, "how often each contender runs")
	layouts = flag.String("layouts", "plain,zlib", "any of plain, snappy and zlib")
)

func main() {
	flag.Parse()
	classes := harness.Path("seqfile-classes")
	harness.Must(os.MkdirAll(classes, 0o750))
	classPath, err := hadooptest.Compile(classes, idl, "bench/seqfile/Peer.java")
	harness.Must(err)
	java := func(args ...string) []string {
		return append([]string{"java", "-XX:+UseParallelGC", "-cp", classPath, "Peer"}, args...)
	}
	input := func(layout string, rows int) string {
		path := harness.Path(fmt.Sprintf("orders-%s-%d.seq", layout, rows))
		if _, err := os.Stat(path); err != nil {
			harness.Output(java("write", path+".part", layout, strconv.Itoa(rows))...)
			harness.Must(os.Rename(path+".part", path))
		}
		return path
	}
	contenders := func(path string) []harness.Contender {
		return []harness.Contender{
			{Name: "rowchute", Args: []string{harness.Rowchute, "rows", "--quiet", path, "--idl", idl, "--struct", "Order",
				"--repeats", "join"}},
			{Name: "Hadoop and generated Java", Args: java("read", path, strconv.Itoa(runtime.NumCPU()))},
		}
	}
	start := harness.Race("Start-up: one record", 1, "rows", 1, contenders(input("plain", 1))...)
	for _, layout := range [][2]string{{"plain", "binary protocol, not compressed"}, {"snappy", "compact protocol, Snappy blocks"}, {"zlib", "compact protocol, zlib blocks"}} {
		if !strings.Contains(*layouts, layout[0]) {
			continue
		}
		both := contenders(input(layout[0], *rows))
		if ours, theirs := digest(both[0]), digest(both[1]); ours != theirs || ours[0] != *rows {
			harness.Must(fmt.Errorf("the outputs differ: rows and checksum are %v and %v", ours, theirs))
		}
		results := harness.Race(fmt.Sprintf("SequenceFile to rows: %s, %d records", layout[1], *rows), float64(*rows), "rows", *rounds, both...)
		harness.AtLeast("times Hadoop", results[1].Seconds/results[0].Seconds, 2)
		harness.AtLeast("times Hadoop, less start-up", (results[1].Seconds-start[1].Seconds)/(results[0].Seconds-start[0].Seconds), 2)
	}
}

// digest counts and sums the lines, whose order Java's threads do not keep.
func digest(c harness.Contender) (d [2]int) {
	for line := range bytes.Lines(harness.Output(c.Args...)) {
		d[0]++
		d[1] += int(crc32.ChecksumIEEE(line))
	}
	return d
}
