package fix

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
)

// TestSamples holds real logs against their index, and each row against a plain
// split of the message's text.
func TestSamples(t *testing.T) {
	dir := testenv.Samples(t)
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for line := range strings.Lines(read("INDEX.tsv")) {
		entry := strings.Split(line, "\t")
		if !strings.HasPrefix(entry[0], "fix/") {
			continue
		}
		t.Run(entry[0], func(t *testing.T) {
			input, notes := read(entry[0]), entry[len(entry)-1]
			out := mustParse(t, with(func(p *Parser) { p.ShowPasswords = true }), input, 50, 1000)
			equal(t, "sniffed", sniff([]byte(input)), true)
			equal(t, "rows", strconv.Itoa(len(out.Records)), entry[2])
			var rejected, listed []string
			for _, e := range out.Rejects {
				rejected = append(rejected, strconv.FormatInt(e.Line, 10))
			}
			for _, m := range regexp.MustCompile(`line (\d+) \(`).FindAllStringSubmatch(notes, -1) {
				listed = append(listed, m[1])
			}
			equal(t, "rejected lines", rejected, listed)
			t.Log(out.Counts)

			want := splitMessages(input)
			for i, record := range out.Records {
				var fields []string
				for _, v := range record.Values {
					if tag, ok := strings.CutPrefix(v.Path, "tag "); ok {
						fields = append(fields, tag+"="+v.Text)
					}
				}
				equal(t, "fields", strings.Join(fields, "\x01"), want[i])
			}
		})
	}
}

func splitMessages(log string) []string {
	if !strings.Contains(log, "\x01") {
		log = strings.NewReplacer("^A", "\x01", "|", "\x01").Replace(log)
	}
	log = regexp.MustCompile(`\r\n\([\d:.]+\) IN ([^8])`).ReplaceAllString(log, "$1")
	return regexp.MustCompile(`(8=FIX|1128=).*?\x0110=\d+`).FindAllString(log, -1)
}
