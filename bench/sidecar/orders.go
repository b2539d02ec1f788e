package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

// job is a file and the table that it goes into.
type job struct {
	title, file, parser, filter string
	// columns are a name, its SQL type, and the command line's type.
	columns [][3]string
}

func orders() []job {
	return []job{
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
