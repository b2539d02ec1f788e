// Package inputs generates the files that the benchmarks read, and keeps them for
// the next run.
package inputs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowchute/rowchute/bench/harness"
)

// Shape is a kind of input.
type Shape struct {
	// Format is the parser's name and the files' extension.
	Format, Name string
	// Record is the XML element that makes a row.
	Record string
	// Paths are the columns, as the peers take them.
	Paths []string

	columns []string
	// A file is head, what next makes, and tail. Past the head, marker occurs once for each row.
	head, tail, marker string
	next               func(*generator) string
}

// Find returns a shape by its format and name, as in "xml-nested".
func Find(name string) Shape {
	all := slices.Concat(GoalShapes, OtherShapes, awkwardXML, jsonShapes, csvShapes, []Shape{FIXOrders, FIXMarketData})
	i := slices.IndexFunc(all, func(s Shape) bool { return s.Format+"-"+s.Name == name })
	if i < 0 {
		harness.Must(errors.New("no input is called " + name))
	}
	return all[i]
}

// Columns returns all the columns as --columns takes them, if the shape lists any.
func (s Shape) Columns() string { return strings.Join(s.columns, ",") }

// File returns the path of an input of at least size bytes.
func (s Shape) File(size int) string {
	return harness.Generate(fmt.Sprintf("%s-%s-%d.%[1]s", s.Format, s.Name, size), func(w *bufio.Writer) { s.write(w, newGenerator(), size) })
}

// Folder returns the path of a folder of inputs that each have at least size bytes.
func (s Shape) Folder(files, size int) string {
	path := harness.Path(fmt.Sprintf("%s-%s-%dx%d", s.Format, s.Name, files, size))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	harness.Must(os.MkdirAll(path+".part", 0o755))
	g := newGenerator()
	for i := range files {
		var text bytes.Buffer
		s.write(&text, g, size)
		harness.Must(os.WriteFile(filepath.Join(path+".part", fmt.Sprintf("%06d.%s", i, s.Format)), text.Bytes(), 0o644))
	}
	harness.Must(os.Rename(path+".part", path))
	return path
}

// Packed returns the path of what a command prints with a plain input as its last argument.
func Packed(plain, extension string, command ...string) string {
	return harness.Generate(filepath.Base(plain)+extension, func(w *bufio.Writer) {
		_, _ = w.Write(harness.Output(append(command, plain)...)) // Flush reports any error
	})
}

func (s Shape) write(w io.Writer, g *generator, size int) {
	// Making records is slow, so a large file repeats its first 50 MB.
	var block strings.Builder
	for block.Len() < min(size, 50e6) {
		g.count++
		block.WriteString(s.next(g))
	}
	fmt.Fprint(w, s.head)
	for written := 0; written < size; written += block.Len() {
		fmt.Fprint(w, block.String())
	}
	fmt.Fprint(w, s.tail)
}

// Count returns the rows and the bytes in a File or a Folder, with no parser's help.
func (s Shape) Count(path string) (rows, size int64) {
	files, _ := filepath.Glob(filepath.Join(path, "*")) // the pattern is valid
	if files == nil {
		files = []string{path}
	}
	buffer, marker := bufio.NewReaderSize(nil, 1<<20), []byte(s.marker)
	for _, name := range files {
		f, err := os.Open(name)
		harness.Must(err)
		buffer.Reset(f)
		for rows -= int64(strings.Count(s.head, s.marker)); err == nil; {
			var text []byte
			text, err = buffer.Peek(buffer.Size())
			rows += int64(bytes.Count(text, marker))
			done := len(text)
			if err == nil {
				done -= len(marker) - 1 // a marker may start there
			}
			_, _ = buffer.Discard(done) // those bytes are in the buffer
			size += int64(done)
		}
		f.Close()
		if !errors.Is(err, io.EOF) {
			harness.Must(err)
		}
	}
	return rows, size
}
