// Command records measures the memory that one very large record takes.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

// A record may take perRecord times its size, beyond the baseMB of any load.
const baseMB, perRecord = 100, 4

// shape is a file of a small record, a large one and another small one. The
// large one is made of a piece, over and over.
type shape struct{ name, extension, head, piece, tail string }

const words = "the quarter's shipment was reported late to the warehouse "

var shapes = []shape{
	{"XML, one text", "xml", "<r><item><body>a</body></item><item><body>", words,
		"</body></item><item><body>z</body></item></r>"},
	{"XML, many values", "xml", "<r><item/><item>", `<line no="17"><sku>SKU-004211</sku><price>12.50</price></line>`,
		"</item><item/></r>"},
	{"JSON, one text", "jsonl", `{"body":"a"}` + "\n" + `{"body":"`, words, `"}` + "\n" + `{"body":"z"}` + "\n"},
	{"JSON, many values", "jsonl", `{"id":1}` + "\n" + `{"id":2,"lines":[`,
		`{"no":17,"sku":"SKU-004211","price":12.50},`, `{"no":18}]}` + "\n" + `{"id":3}` + "\n"},
	{"CSV, one text", "csv", "id,body\n1,a\n2,", words, "\n3,z\n"},
}

func main() {
	sizes := flag.String("mb", "14,100", "the sizes of the large records")
	flag.Parse()
	for text := range strings.SplitSeq(*sizes, ",") {
		megabytes, err := strconv.Atoi(text)
		harness.Must(err)
		for _, s := range shapes {
			s.measure(megabytes)
		}
	}
}

func (s shape) measure(megabytes int) {
	input := harness.Generate("large-record."+s.extension, func(w *bufio.Writer) {
		fmt.Fprint(w, s.head, strings.Repeat(s.piece, megabytes*1e6/len(s.piece)), s.tail)
	})
	defer os.Remove(input)
	database := harness.Path("large-record.db")
	defer os.Remove(database)
	r := harness.Race(fmt.Sprintf("A record of %d MB: %s", megabytes, s.name), float64(megabytes), "MB", 1,
		// The default format is Vertica's, whose rows cannot be this large.
		harness.Contender{Name: "to CSV", Args: []string{harness.Rowchute, "rows", input, "--format", "csv"}},
		harness.Contender{Name: "into SQLite", Before: harness.Remover(database),
			Args: []string{harness.Rowchute, "load", input, "--to", "sqlite:" + database}})
	harness.AtMost("memory, MB", max(r[0].MemoryMB, r[1].MemoryMB), float64(baseMB+perRecord*megabytes))
}
