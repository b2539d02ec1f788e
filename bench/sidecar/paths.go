package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
	"github.com/rowchute/rowchute/internal/testenv/udxhost"
)

const pathBytes = 50e6

// A path is one way through the sidecar. Its input is a location and its parameters.
type path struct {
	name  string
	input func() []string
	way   func(input []string) (command, statement []string)
}

func paths() []path {
	order := "document=" + inputs.Find("xml-nested").Record
	file := func(shape string, size int, params ...string) func() []string {
		return func() []string { return append([]string{inputs.Find(shape).File(size)}, params...) }
	}
	folder := func(files int) func() []string {
		return func() []string { return []string{inputs.Find("xml-nested").Folder(files, 1000), order} }
	}
	orders := file("xml-nested", pathBytes, order)
	all := []path{
		{"parser/1KB", file("xml-nested", 1000, order), parser},
		{"parser/2000-files", folder(2000), parser},
		{"parser/json", file("json-nested", pathBytes), parser},
		{"parser/csv", file("csv-flat", pathBytes, "parser=csv"), parser},
		{"parser/non-latin", file("xml-non-latin", pathBytes, "document="+inputs.Find("xml-non-latin").Record), parser},
		{"parser/1500-columns", file("xml-sparse", pathBytes, "document=reading"), parser},
		{"parser/utf-16", func() []string { return []string{inUTF16(orders()[0]), order} }, parser},
		{"parser/gzip", func() []string { return []string{gzipped(orders()[0]), order} }, parser},
		{"loader/file", orders, loader},
		{"loader/20000-files", folder(20_000), loader},
		{"loader/gzip", func() []string { return []string{gzipped(orders()[0]), order} }, loader},
		{"loader/sql", database, loader},
		{"source/file", orders, source},
		{"source/sql", database, source},
	}
	if *huge {
		all = append(all, path{"parser/2GB", file("xml-nested", 2e9, order), parser})
	}
	return slices.DeleteFunc(all, func(p path) bool { return !wanted(p.name) })
}

func timePaths() {
	for i, p := range paths() {
		if i == 0 {
			fmt.Printf("\n%-24s %14s %10s %7s %12s\n", "Other paths", "rowchute rows", "relayed", "share", "sidecar")
		}
		command, statement := p.way(p.input())
		withSidecar(fmt.Sprintf("  allow: {folders: [%q]}\n", harness.Path("")), func(s *udxhost.Sidecar) {
			agree(command, statement)
			var direct, relayed []float64
			for range *rounds {
				direct = append(direct, harness.Measure(harness.Contender{Args: command}).Seconds)
				relayed = append(relayed, harness.Measure(harness.Contender{Args: statement}).Seconds)
			}
			d, r := median(direct), median(relayed)
			fmt.Printf("  %-22s %11.1f ms %7.1f ms %7.2f %9.0f MB\n", p.name, 1000*d, 1000*r, d/r, peakMB(s))
		})
	}
}

func median(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }

func command(verb string, input []string) []string {
	args := []string{harness.Rowchute, verb, input[0]}
	for _, param := range input[1:] {
		name, value, _ := strings.Cut(param, "=")
		args = append(args, "--"+strings.ReplaceAll(name, "_", "-"), value)
	}
	return args
}

// joining is a command that joins repeats, as the functions inside Vertica do.
func joining(verb string, input []string) []string {
	return append(command(verb, input), "--repeats", "join")
}

func call(kind, function string, params ...string) []string {
	return append([]string{kind, function}, each("--set", params)...)
}

func each(option string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, option, value)
	}
	return args
}

// into starts a COPY into the table that rowchute would make for the input.
func into(input []string) []string {
	ddl := harness.Output(append(joining("ddl", input), "--dialect", "vertica")...)
	args := slices.Concat(host, []string{"--print", "count", "--rejects", "abort"})
	for _, column := range regexp.MustCompile(`(?m)^\s+"(.+?)" ((?:LONG )?[A-Z]+(?:\([\d,]+\))?)`).FindAllSubmatch(ddl, -1) {
		args = append(args, "--column", fmt.Sprintf("%s %s", column[1], strings.Replace(string(bytes.ToLower(column[2])), "integer", "int", 1)))
	}
	return args
}

// parser has Vertica read the files, which makes a call of each.
func parser(input []string) (_, statement []string) {
	files, _ := filepath.Glob(filepath.Join(input[0], "*")) // the pattern is valid
	if files == nil {
		files = input[:1]
	}
	return joining("rows", input), slices.Concat(into(input), each("--file", files), call("--parser", "RowchuteParser", input[1:]...))
}

func connection(input []string) []string {
	return append([]string{"connect=" + input[0]}, input[1:]...)
}

func loader(input []string) (_, statement []string) {
	return joining("rows", input), slices.Concat(into(input), call("--source", "RowchuteSource"), call("--parser", "RowchuteLoader", connection(input)...))
}

func source(input []string) (_, statement []string) {
	return append(command("rows", input), "--format", "jsonl", "--flex"), slices.Concat(host, call("--source", "RowchuteSource", connection(input)...))
}

func gzipped(plain string) string { return inputs.Packed(plain, ".gz", "gzip", "-c") }

func inUTF16(plain string) string {
	return harness.Generate("UTF-16-"+filepath.Base(plain), func(w *bufio.Writer) {
		text, err := os.ReadFile(plain)
		harness.Must(err)
		text = bytes.Replace(text, []byte("UTF-8"), []byte("UTF-16"), 1)
		_, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(w).Write(text)
		harness.Must(err)
	})
}

func database() []string {
	file := harness.Path("sidecar-orders.db")
	if _, err := os.Stat(file); err != nil {
		harness.Output(harness.Rowchute, "load", inputs.Find("csv-flat").File(pathBytes/5), "--to", "sqlite:"+file, "--table", "orders")
	}
	return []string{"sqlite:" + file, "from_table=orders"}
}
