package sqlload_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rowchute/rowchute/internal/testenv/faultproxy"
	"github.com/rowchute/rowchute/udx"
)

// process is a run of the command, with a temporary folder of its own.
type process struct {
	*exec.Cmd
	db     database
	temp   string
	stderr bytes.Buffer
}

// command prepares rowchute load into the table notes unless another is named, after some shell code.
func (db database) command(shell string, args ...string) *process {
	self, err := os.Executable()
	db.must(err)
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--table=") }) {
		args = append([]string{"--table=notes"}, args...)
	}
	args = append([]string{"-c", shell + "\nexec \"$0\" \"$@\"", self, "load", "--to", db.url}, args...)
	p := &process{Cmd: exec.CommandContext(db.Context(), "sh", args...), db: db, temp: db.TempDir()}
	p.Dir, p.Stderr = db.TempDir(), &p.stderr
	p.Env = append(os.Environ(), asCommand+"=1", "TMPDIR="+p.temp)
	return p
}

// ends checks how the process ends, and that it leaves no temporary file.
func (p *process) ends(status int, message string) {
	p.db.Helper()
	if p.Process == nil {
		p.db.must(p.Start())
	}
	_ = p.Wait() // the status tells
	if got := p.ProcessState.ExitCode(); got != status || !strings.Contains(p.stderr.String(), message) {
		p.db.Errorf("%q ended with status %d, want %d and %q:\n%s", p.Args[4:], got, status, message, &p.stderr)
	}
	if left, err := os.ReadDir(p.temp); len(left) > 0 || err != nil {
		p.db.Errorf("%q left %v behind (error: %v)", p.Args[4:], left, err)
	}
}

func (db database) file(name, content string) string {
	path := filepath.Join(db.TempDir(), name)
	db.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer takes all
	_ = w.Close()
	return packed.String()
}

func items(n int, note string) string {
	var xml strings.Builder
	for i := range n {
		fmt.Fprintf(&xml, "<item id=\"%d\" note=\"%s\"/>\n", i+1, note)
	}
	return xml.String()
}

const (
	killed      = -1
	interrupted = 130
	allItems    = "SELECT attr_id, attr_note FROM notes ORDER BY attr_id"
	// spoolRows of 1 kB are more than the spool keeps in memory. A file of them
	// is spooled only if it is compressed, and otherwise parsed twice.
	spoolRows = 5000
)

func TestAFailedCommandLeavesTheRowsAsTheyWere(t *testing.T) {
	many := items(spoolRows, strings.Repeat("new ", 250))
	eachDatabase(t, func(db database) {
		oldNote := strings.Repeat("o", 1000)
		old := numbered(3, oldNote)
		db.command("", db.file("old.xml", "<r>"+items(3, oldNote)+"</r>")).ends(0, "3 rows")
		whole := db.file("whole.xml", "<r>"+many+"</r>")
		packed := db.file("whole.xml.gz", gzipped("<r>"+many+"</r>"))
		cut := db.file("cut.xml", "<r>"+many[:len(many)-9])
		bad := db.file("bad.xml", "<r>"+many+`<item id="x"/></r>`)
		for _, mode := range []string{"--mode=append", "--mode=replace"} {
			for name, fail := range map[string]func(){
				"a cut file":            func() { db.command("", cut, mode).ends(1, "cut.xml") },
				"a bad last record":     func() { db.command("", bad, mode, "--new-types=fail").ends(1, "attr_id") },
				"a full spool disk":     func() { db.command("ulimit -f 500", packed, mode).ends(1, "TMPDIR") },
				"Ctrl-C while reading":  func() { db.signalWhileReading(many, mode, syscall.SIGINT).ends(interrupted, "") },
				"kill -9 while reading": func() { db.signalWhileReading(many, mode, syscall.SIGKILL).ends(killed, "") },
				"Ctrl-C while writing":  func() { db.signalWhileWriting(whole, mode, syscall.SIGINT, interrupted) },
				"kill -9 while writing": func() { db.signalWhileWriting(whole, mode, syscall.SIGKILL, killed) },
				"a break while writing": func() { db.breakWhileWriting(whole, mode) },
			} {
				fail()
				db.expect(allItems, old)
				if db.Failed() {
					db.Fatalf("after %s with %s", name, mode)
				}
			}
		}
	})
}

func (db database) signalWhileReading(items, mode string, signal syscall.Signal) *process {
	p := db.command("", "-", "--document=item", mode)
	stdin, err := p.StdinPipe()
	db.must(err)
	db.must(p.Start())
	_, err = fmt.Fprint(stdin, "<r>", items)
	db.must(err)
	db.must(p.Process.Signal(signal))
	return p
}

// signalWhileWriting holds the load once the database has a part of the rows.
func (db database) signalWhileWriting(input, mode string, signal syscall.Signal, status int) {
	if db.kind != "sqlite" {
		proxy, far := db.proxied()
		defer proxy.Drop()
		struck := proxy.Set(faultproxy.Fault{AfterBytes: 1 << 20, Stall: true})
		p := far.command("", input, mode)
		db.must(p.Start())
		<-struck
		db.must(p.Process.Signal(signal))
		p.ends(status, "")
		return
	}
	db.query(fmt.Sprintf(`CREATE TRIGGER hold AFTER INSERT ON notes WHEN new.attr_id = %d BEGIN
		SELECT COUNT(*) FROM (WITH RECURSIVE endless AS (SELECT 1 UNION ALL SELECT 1 FROM endless) SELECT * FROM endless); END`, spoolRows))
	defer db.query("DROP TRIGGER hold")
	p := db.command("", input, mode)
	db.must(p.Start())
	for size := int64(0); size < 1<<20; time.Sleep(5 * time.Millisecond) {
		info, err := os.Stat(strings.TrimPrefix(db.url, "sqlite:"))
		db.must(err)
		size = info.Size()
	}
	db.must(p.Process.Signal(signal))
	p.ends(status, "")
}

// breakWhileWriting drops the connection or, for SQLite, fills the database's disk.
func (db database) breakWhileWriting(input, mode string) {
	if db.kind == "sqlite" {
		db.command("ulimit -f 500", db.file("small.xml", "<r>"+items(800, strings.Repeat("x", 1000))+"</r>"), mode).ends(1, "a b?.db")
		return
	}
	proxy, far := db.proxied()
	proxy.Set(faultproxy.Fault{AfterBytes: 1 << 20})
	far.command("", input, mode).ends(1, "lost the connection")
}

func TestTheCommandLoadsGrowsAndMerges(t *testing.T) {
	eachDatabase(t, func(db database) {
		long := strings.Repeat("ü", 40000)
		first := `<r><item id="1" note="a|'&quot;\N&#10;&#9;\"/><item id="2" note=""/><item id="3"/></r>`
		db.command("", db.file("1.xml", first)).ends(0, "3 rows")
		want := [][]any{{"1", "a|'\"\\N\n\t\\"}, {"2", ""}, {"3", nil}}
		db.expect(allItems, want)
		second := `<r><item id="3" note="early"/><item id="4" more="1.5"/><item id="3" note="` + long + `"/></r>`
		db.command("", db.file("2.xml", second), "--document=item", "--mode=merge", "--key=attr_id").ends(0, "3 rows")
		db.expect(allItems, append(want[:2], []any{"3", long}, []any{"4", nil}))
		db.expect("SELECT attr_id FROM notes WHERE attr_more = 1.5", [][]any{{"4"}})
	})
}

func TestTheCommandLoadsEachFileOnce(t *testing.T) {
	eachDatabase(t, func(db database) {
		input := db.file("a.xml", "<r>"+items(3, "once")+"</r>")
		var runs []*process
		for range 3 {
			runs = append(runs, db.command("", input, "--once"))
			db.must(runs[len(runs)-1].Start())
		}
		for _, p := range runs {
			p.ends(0, "")
		}
		db.expect(allItems, numbered(3, "once"))
	})
}

func TestTheCommandLoadsAFlexTable(t *testing.T) {
	on(t, "vertica", func(db database) {
		db.command("", db.file("a.xml", `<r><item id="007"><a>x|y</a></item><item id="8"/></r>`), "--flex").ends(0, "2 rows")
		log := "8=FIX.4.2|9=20|35=D|11=A1|55=IBM|10=000|\n"
		db.command("", db.file("b.log", log), "--flex", "--parser=fix").ends(0, "1 row")
		db.command("", db.file("cut.xml", `<r><item id="9"/><item`), "--flex", "--mode", string(udx.Replace)).ends(1, "cut.xml")
		db.expect("SELECT MAPLOOKUP(__raw__, 'attr_id'), MAPLOOKUP(__raw__, 'a_text'), MAPLOOKUP(__raw__, '55') FROM notes ORDER BY 1",
			[][]any{{nil, nil, "IBM"}, {"007", "x|y", nil}, {"8", nil, nil}})
	})
}
