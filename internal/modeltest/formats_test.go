package modeltest

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"
)

// format writes a day's records as a file.
type format struct {
	extension string
	// depth is how deep its fields can nest. At 1 they only repeat.
	depth int
	write func(records [][]item) string
	// key is the column of a record's id, and settings are what every load needs.
	key      string
	settings []string
}

var formats = []format{
	{extension: "xml", depth: 3, write: writeXML, key: "id_text", settings: []string{"document=order"}},
	{extension: "jsonl", depth: 3, write: writeJSON, key: "id"},
	{extension: "csv", write: writeCSV, key: "id"},
	{extension: "fix", depth: 1, write: writeFIX, key: "fix34"},
}

func writeXML(records [][]item) string {
	text := "<orders>\n"
	for _, record := range records {
		text += "<order>" + elements(record) + "</order>\n"
	}
	return text + "</orders>\n"
}

func elements(items []item) (text string) {
	for _, it := range items {
		for _, e := range it.entries {
			text += fmt.Sprintf("<%s>%s%s</%[1]s>", it.name, html.EscapeString(e.text), elements(e.items))
		}
	}
	return text
}

// writeJSON makes an array only of a field that repeats, as converters from XML do.
func writeJSON(records [][]item) (text string) {
	for _, record := range records {
		text += object(record) + "\n"
	}
	return text
}

func object(items []item) string {
	var members []string
	for _, it := range items {
		var values []string
		for _, e := range it.entries {
			quoted, _ := json.Marshal(e.text) // a string always marshals
			switch {
			case e.items != nil:
				values = append(values, object(e.items))
			case e.bare:
				values = append(values, e.text)
			default:
				values = append(values, string(quoted))
			}
		}
		value := strings.Join(values, ",")
		if len(values) > 1 {
			value = "[" + value + "]"
		}
		members = append(members, fmt.Sprintf("%q:%s", it.name, value))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func writeCSV(records [][]item) string {
	var header []string
	for _, it := range slices.Concat(records...) {
		if !slices.Contains(header, it.name) {
			header = append(header, it.name)
		}
	}
	rows := [][]string{header}
	for _, record := range records {
		row := make([]string, len(header))
		for _, it := range record {
			row[slices.Index(header, it.name)] = it.entries[0].text
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder never fails
	return text.String()
}

// writeFIX gives each field a venue's own tag. From the fourth day on, some orders have a group too.
func writeFIX(records [][]item) (text string) {
	for _, record := range records {
		id := record[0].entries[0].text
		body := "35=D\x0134=" + id + "\x01"
		if parties := int(id[len(id)-1] - '0'); parties > 0 && id >= "4" {
			body += fmt.Sprintf("453=%d\x01", parties) + strings.Repeat("448=P"+id+"\x01452=3\x01", parties)
		}
		for _, it := range record[1:] {
			for _, e := range it.entries {
				if e.text != "" {
					body += fmt.Sprintf("2900%s=%s\x01", it.name[1:], e.text)
				}
			}
		}
		message := fmt.Sprintf("8=FIX.4.4\x019=%d\x01%s", len(body), body)
		var sum byte
		for _, c := range []byte(message) {
			sum += c
		}
		text += fmt.Sprintf("%s10=%03d\x01\n", message, sum)
	}
	return text
}
