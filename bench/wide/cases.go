package main

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
)

// A trial is one line of the table.
type trial struct {
	name  string
	shape inputs.Shape
	// size is that of the input, or of each of its files.
	size, files int
	// convert, if set, makes the file that is read of the plain one.
	convert func(plain string) string
	piped   bool
	// api times the Go API inside a process, and not the whole command.
	api    bool
	params params
	// to is the destination, with %s for a folder. Without it, rows are printed.
	to string
}

type params map[string]string

func newTrial(group, shape string, size int) trial {
	t := trial{name: group + "/" + shape, shape: inputs.Find(shape), size: size, params: params{"repeats": "join"}}
	if t.shape.Record != "" {
		t.params["document"] = t.shape.Record
	}
	return t
}

func (t trial) with(name string, more params) trial {
	t.name, t.params = t.name+"/"+name, maps.Clone(t.params)
	maps.Copy(t.params, more)
	return t
}

func (t trial) onePass() trial {
	return t.with("one-pass", params{"types": "text", "columns": t.shape.Columns()})
}

func (t trial) inProcess() trial {
	t.name, t.api = t.name+"/api", true
	return t
}

func (t trial) guessing() trial {
	t.name, t.params = t.name+"/no-flags", params{}
	return t
}

func (t trial) converted(name string, convert func(string) string) trial {
	t.name, t.convert = t.name+"/"+name, convert
	return t
}

func (t trial) into(name, destination string) trial {
	t.name, t.to = t.name+"/"+name, destination
	return t
}

// The usual input in each format.
var usual = []string{"xml-nested", "fix-orders", "json-nested", "csv-flat"}

func sizeTrials(sizes []int) (all []trial) {
	for _, size := range sizes {
		for _, shape := range usual {
			t := newTrial(map[int]string{tiny: "1KB", large: "200MB", huge: "2GB"}[size], shape, size)
			all = append(all, t, t.inProcess())
			if size > tiny {
				all = append(all, t.onePass(), t.onePass().inProcess())
			}
		}
	}
	return all
}

func inputTrials(size int) (all []trial) {
	for _, shape := range usual {
		t := newTrial("files", shape, tiny)
		t.files = 20_000
		all = append(all, t)
		if t.shape.Record != "" {
			all = append(all, t.guessing())
		}
	}
	for _, shape := range usual {
		t := newTrial("pipe", shape, size)
		t.piped = true
		all = append(all, t)
	}
	packed := newTrial("packed", "xml-nested", size)
	all = append(all,
		packed.converted("gzip", packer(".gz", "gzip", "-c")),
		packed.converted("zstd", packer(".zst", "zstd", "-c")),
		packed.converted("bzip2", packer(".bz2", "bzip2", "-c")),
		packed.converted("xz", packer(".xz", "xz", "-1c")),
		packed.converted("tar.gz", packer(".tar.gz", "tar", "-cz")),
		packed.converted("zip", packer(".zip", "zip", "-jq", "-")),
		packed.converted("gzip", packer(".gz", "gzip", "-c")).guessing(),
	)
	utf16 := recoder("UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	for _, shape := range []string{"xml-nested", "xml-non-latin", "json-nested", "csv-flat"} {
		all = append(all, newTrial("charset", shape, size).converted("utf-16", utf16))
	}
	legacy := recoder("windows-1252", charmap.Windows1252)
	return append(all,
		newTrial("charset", "xml-nested", size).converted("windows-1252", legacy),
		newTrial("charset", "csv-flat", size).converted("windows-1252", legacy).with("named", params{"encoding": "windows-1252"}),
	)
}

func shapeTrials(size int) (all []trial) {
	for shape := range strings.FieldsSeq(`xml-nested xml-attributes xml-text xml-sparse xml-deep xml-entities xml-non-latin xml-namespaces xml-prefixes
		json-nested json-flat json-array json-text json-sparse json-deep json-escapes json-non-latin
		csv-flat csv-quoted csv-sparse csv-escapes csv-non-latin fix-orders fix-market-data`) {
		all = append(all, newTrial("shape", shape, size))
		if shape == "xml-nested" {
			all = append(all, all[len(all)-1].guessing())
		}
	}
	return all
}

func outputTrials(size int) (all []trial) {
	for _, shape := range []string{"xml-nested", "xml-text", "xml-sparse"} {
		t := newTrial("output", shape, size)
		for _, format := range []string{"vertica", "csv", "jsonl", "table"} {
			all = append(all, t.with(format, params{"format": format}))
		}
		flex := t.with("flex", params{"flex": "true"})
		delete(flex.params, "repeats")
		all = append(all, flex, t.into("sqlite", "sqlite:%s/t.db"), t.into("orc", "%s/t.orc"), t.into("parquet", "%s/t.parquet"))
	}
	return all
}

func packer(extension string, command ...string) func(string) string {
	return func(plain string) string { return inputs.Packed(plain, extension, command...) }
}

func recoder(label string, charset encoding.Encoding) func(string) string {
	return func(plain string) string {
		return harness.Generate(fmt.Sprint(label, "-", filepath.Base(plain)), func(w *bufio.Writer) {
			text, err := os.ReadFile(plain)
			harness.Must(err)
			text, err = charset.NewEncoder().Bytes(bytes.Replace(text, []byte("UTF-8"), []byte(label), 1))
			harness.Must(err)
			_, _ = w.Write(text) // Flush reports any error
		})
	}
}
