// Command packed times compressed XML to rows, with no flags.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/bench/inputs"
)

var (
	megabytes = flag.Int("mb", 200, "the size of the input before it is compressed")
	rounds    = flag.Int("rounds", 3, "how often each contender runs")

	shape = inputs.Find("xml-nested")
)

func main() {
	flag.Parse()
	plain := shape.File(*megabytes * 1e6)

	bzipped := inputs.Packed(plain, ".bz2", "lbzip2", "-c")
	expat := []string{"sh", "-c", `lbzip2 -dc "$0" | "$@"`, bzipped, inputs.XMLPeer("expat"), "/dev/stdin"}
	expat = append(append(expat, shape.Record), shape.Paths...)
	r := race("bzip2", plain, rows("no flags", bzipped), harness.Contender{Name: "lbzip2 -dc | expat", Args: expat})
	harness.AtLeast("times as fast as the pipe", r[1].Seconds/r[0].Seconds, 1)
	harness.AtMost("memory, MB", r[0].MemoryMB, 100)

	gzipped := inputs.Packed(plain, ".gz", "gzip", "-c")
	r = race("gzip", plain, rows("no flags", gzipped), rows("--document", gzipped, "--document", shape.Record))
	harness.AtMost("times the time with --document", r[0].Seconds/r[1].Seconds, 1.15)
	harness.AtMost("memory, MB", r[0].MemoryMB, 100)

	const fileBytes = 200e3
	files := *megabytes * 1e6 / fileBytes / 4
	folder := shape.Folder(files, fileBytes)
	race(fmt.Sprint(files, " files"), folder, rows("plain", folder), rows("gzip", packEach(folder, "gzip")),
		rows("bzip2", packEach(folder, "bzip2")), rows("xz", packEach(folder, "xz", "-1")))
}

func rows(name, path string, flags ...string) harness.Contender {
	args := append([]string{harness.Rowchute, "rows", path}, flags...)
	return harness.Contender{Name: "rowchute, " + name, Args: args}
}

// race first checks that each contender prints a row for each record of the plain input.
func race(title, plain string, contenders ...harness.Contender) []harness.Result {
	records, size := shape.Count(plain)
	for _, c := range contenders {
		printed := harness.Output(c.Args...)
		escapedBreaks := bytes.Count(printed, []byte("\\\n"))
		harness.Agree("the rows of "+c.Name, bytes.Count(printed, []byte("\n"))-escapedBreaks, int(records))
	}
	return harness.Race("Compressed XML to rows: "+title, float64(size)/1e6, "MB", *rounds, contenders...)
}

// packEach returns a copy of a folder in which a command has compressed each file.
func packEach(folder string, command ...string) string {
	packed := folder + "-" + command[0]
	if _, err := os.Stat(packed); err == nil {
		return packed
	}
	harness.Must(os.RemoveAll(packed + ".part"))
	harness.Must(os.CopyFS(packed+".part", os.DirFS(folder)))
	files, err := filepath.Glob(packed + ".part/*")
	harness.Must(err)
	harness.Output(append(command, files...)...)
	harness.Must(os.Rename(packed+".part", packed))
	return packed
}
