// Command sidecar times COPY through the shim and the sidecar against the command
// line, and measures the sidecar's memory under many loads at once. The test host
// stands in for Vertica: it reads the file, and takes each typed value.
package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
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

const (
	rounds = 5
	// share is how much of the command line's speed the relay must keep.
	share = 0.8
	loads = 16
	// memoryMB bounds the sidecar's resident memory under that many loads.
	memoryMB = 400
)

// job is a file and the table that it goes into.
type job struct {
	title, file, parser, filter string
	// columns are a name, its SQL type, and the command line's type.
	columns [][3]string
}

func main() {
	host, err := udxhost.Build(udxhost.Optimized)
	harness.Must(err)
	jobs := []job{
		{"XML", harness.Generate("sidecar-orders.xml", writeXML), "XmlParser", "XmlFilter", [][3]string{
			{"attr_id", "int", "integer"}, {"placed_text", "timestamp", "timestamp"}, {"customer_name_text", "varchar(80)", "text"},
			{"customer_city_text", "varchar(80)", "text"}, {"total_text", "numeric(12,2)", "decimal(12,2)"},
			{"total_attr_currency", "varchar(3)", "text"}, {"line_sku_text", "varchar(200)", "text"}, {"note_text", "varchar(400)", "text"},
		}},
		{"FIX", harness.Generate("sidecar-orders.fix", writeFIX), "FixParser", "FIXFilter", [][3]string{
			{"FIX35", "varchar(2)", "text"}, {"FIX34", "int", "integer"}, {"FIX49", "varchar(20)", "text"}, {"FIX56", "varchar(20)", "text"},
			{"FIX52", "timestamptz", "timestamptz"}, {"FIX11", "varchar(20)", "text"}, {"FIX55", "varchar(20)", "text"},
			{"FIX54", "varchar(1)", "text"}, {"FIX38", "numeric(18,4)", "decimal(18,4)"}, {"FIX44", "numeric(18,4)", "decimal(18,4)"},
		}},
	}
	withSidecar(func(*udxhost.Sidecar) {
		for _, j := range jobs {
			j.race(host)
		}
	})
	withSidecar(func(s *udxhost.Sidecar) { crowd(s, host, jobs) })
}

func withSidecar(use func(*udxhost.Sidecar)) {
	dir, err := os.MkdirTemp("", "udx")
	harness.Must(err)
	defer os.RemoveAll(dir)
	s, err := udxhost.Start(exec.CommandContext(context.Background(), harness.Rowchute), dir, "")
	harness.Must(err)
	defer s.Stop(syscall.SIGTERM)
	harness.Must(os.Setenv("ROWCHUTE_SOCKET", s.Socket))
	use(s)
}

func (j job) copy(host []string, more ...string) []string {
	args := slices.Concat(host, []string{"--file", j.file, "--print", "count", "--rejects", "abort", "--parser", j.parser}, more)
	for _, c := range j.columns {
		args = append(args, "--column", c[0]+" "+c[1])
	}
	return args
}

func (j job) race(host []string) {
	onePass := []string{harness.Rowchute, "rows", j.file}
	for _, c := range j.columns {
		onePass = append(onePass, "--columns", c[0], "--type", c[0]+"="+c[2])
	}
	flex := []string{harness.Rowchute, "rows", j.file, "--format", "jsonl", "--flex"}
	filter := slices.Concat(host, []string{"--file", j.file, "--filter", j.filter})

	rows := bytes.Count(harness.Output(onePass...), []byte("\n"))
	if got := strings.TrimSpace(string(harness.Output(j.copy(host)...))); got != strconv.Itoa(rows) {
		harness.Must(fmt.Errorf("%s gave %s rows, and the command line %d", j.parser, got, rows))
	}
	if !bytes.Equal(harness.Output(filter...), harness.Output(flex...)) {
		harness.Must(fmt.Errorf("%s and the command line differ", j.filter))
	}

	info, err := os.Stat(j.file)
	harness.Must(err)
	r := harness.Race(j.title+" through the relay (memory is the calling process's)", float64(info.Size())/1e6, "MB", rounds,
		harness.Contender{Name: "rowchute rows, typed, one pass", Args: onePass},
		harness.Contender{Name: j.parser + "(profile=false)", Args: j.copy(host, "--set", "profile=false")},
		harness.Contender{Name: "rowchute rows, with inference", Args: onePass[:3]},
		harness.Contender{Name: j.parser + "(), which infers too", Args: j.copy(host)},
		harness.Contender{Name: "rowchute rows --flex", Args: flex},
		harness.Contender{Name: j.filter + "()", Args: filter},
		// The goals compare with output that is thrown away. A COPY has to receive it.
		harness.Contender{Name: "rowchute rows, typed, into a pipe", Args: append([]string{"sh", "-c", `"$@" | cat`, "sh"}, onePass...)},
	)
	for i, what := range []string{"share kept, one pass", "share kept, with inference", "share kept, as a filter"} {
		harness.AtLeast(what, r[2*i].Seconds/r[2*i+1].Seconds, share)
	}
}

func crowd(s *udxhost.Sidecar, host []string, jobs []job) {
	var running sync.WaitGroup
	for i := range loads {
		running.Go(func() { harness.Output(jobs[i%len(jobs)].copy(host)...) })
	}
	running.Wait()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID))
	harness.Must(err)
	peak, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	harness.Must(err)
	fmt.Printf("\n%d loads at once\n", loads)
	harness.AtMost("the sidecar's peak memory, MB", peak*1024/1e6, memoryMB)
}

func words(r *rand.Rand, n int) string {
	all := strings.Fields("amber birch cedar delta ember fjord grove harbour island juniper kestrel lagoon meadow north orchard")
	picked := make([]string, n)
	for i := range picked {
		picked[i] = all[r.IntN(len(all))]
	}
	return strings.Join(picked, " ")
}

func writeXML(w *bufio.Writer) {
	r := rand.New(rand.NewPCG(1, 2))
	fmt.Fprint(w, "<orders>\n")
	for id := range 400_000 {
		fmt.Fprintf(w, "  <item id=\"%d\">\n    <placed>2024-%02d-%02dT%02d:%02d:00</placed>\n", id, 1+r.IntN(12), 1+r.IntN(28), r.IntN(24), r.IntN(60))
		fmt.Fprintf(w, "    <customer><name>%s</name><city>%s</city></customer>\n", words(r, 2), words(r, 1))
		for range 1 + r.IntN(4) {
			fmt.Fprintf(w, "    <line><sku>SKU-%d</sku></line>\n", r.IntN(1e6))
		}
		fmt.Fprintf(w, "    <total currency=\"EUR\">%d.%02d</total>\n    <note>%s</note>\n  </item>\n", r.IntN(1e4), r.IntN(100), words(r, r.IntN(20)))
	}
	fmt.Fprint(w, "</orders>\n")
}

func writeFIX(w *bufio.Writer) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 800_000 {
		at := fmt.Sprintf("20240301-%02d:%02d:%02d.%03d", r.IntN(24), r.IntN(60), r.IntN(60), r.IntN(1000))
		body := fmt.Sprintf("35=D|49=FUND|56=BROKER|34=%d|52=%s|11=ORD%d|21=1|55=%s|54=%d|60=%[2]s|38=%[6]d|40=2|44=%d.%02d|59=0|",
			n+1, at, r.IntN(1e9), words(r, 1), 1+r.IntN(2), 100*(1+r.IntN(50)), r.IntN(500), r.IntN(100))
		message := strings.ReplaceAll(fmt.Sprintf("8=FIX.4.4|9=%d|%s", len(body), body), "|", "\x01")
		var sum byte
		for _, c := range []byte(message) {
			sum += c
		}
		fmt.Fprintf(w, "%s10=%03d\x01\n", message, sum)
	}
}
