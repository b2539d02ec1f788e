package tail_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rowchute/rowchute/sources/tail"
	"github.com/rowchute/rowchute/udx"
	"github.com/rowchute/rowchute/udx/udxtest"
)

// folder is the working folder of a test, whose logs have a JSON line for each word.
type folder struct {
	*log
	// padding goes before the word in each line.
	padding string
	// clock is the time of the latest change, which is a second after the one before.
	clock time.Time
}

func newFolder(t *testing.T) *folder {
	t.Chdir(t.TempDir())
	return &folder{log: newLog(t), clock: time.Now()}
}

func (f *folder) lines(words ...string) (text string) {
	for _, word := range words {
		text += fmt.Sprintf(`{"id":1,"pad":"x%s","word":"%s"}`+"\n", f.padding, word)
	}
	return text
}

func (f *folder) read(name string) string {
	f.path = name
	return f.text("")
}

func (f *folder) append(name, text string) {
	f.must(os.MkdirAll(filepath.Dir(name), 0o700))
	f.path, f.clock = name, f.clock.Add(time.Second)
	f.add("", text)
	f.must(os.Chtimes(name, f.clock, f.clock))
}

// play carries out commands like the shell's. "tail LOCATION WORDS" loads, and checks the whole table.
func (f *folder) play(script string) {
	for command := range strings.SplitSeq(script, ";") {
		words := strings.Fields(command)
		verb, name, rest := words[0], words[1], words[2:]
		switch verb {
		case "add":
			f.append(name, f.lines(rest...))
		case "raw":
			f.append(name, strings.ReplaceAll(rest[0], `\n`, "\n"))
		case "hole":
			f.append(name, strings.Repeat("\x00", 5000))
		case "mv":
			f.must(os.Rename(name, rest[0]))
		case "cp":
			f.append(rest[0], f.read(name))
		case "gzip":
			f.append(name+".gz", gzipped(f.read(name)))
		case "rm":
			f.must(os.Remove(name))
		case "truncate":
			f.must(os.Truncate(name, 0))
		case "ln":
			f.must(os.Symlink(name, rest[0]))
		case "link":
			f.must(os.Link(name, rest[0]))
		case "age":
			f.must(os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
		case "tail", "merge":
			if got := f.tail(name, verb == "merge"); got != strings.Join(rest, " ") {
				f.Fatalf("%q left the table with %q", command, got)
			}
		default:
			f.Fatalf("no command %q", verb)
		}
	}
}

func (f *folder) tail(location string, merge bool) (words string) {
	s := tail.New()
	s.Location = "tail:" + location
	job := f.job(s)
	job.Table = "t"
	if merge {
		job.Mode, job.Key = udx.Merge, []string{"id"}
	}
	_, err := job.Run(f.Context())
	f.must(err)
	db, err := sql.Open("sqlite", f.database)
	f.must(err)
	defer db.Close()
	f.must(db.QueryRowContext(f.Context(), "select group_concat(word, ' ') from t").Scan(&words))
	return words
}

// In these scripts "hi" is a banner, and n1, n2 and so on are records.
var scripts = map[string]string{
	"same first lines after a rename": "add a.log hi; tail a.log hi; mv a.log a.log.1; add a.log hi go;" +
		"tail a.log hi hi go; tail a.log hi hi go",
	"same records after a rename": "add a.log n1 n2; tail a.log n1 n2; mv a.log a.log.1; add a.log n1 n2 n3;" +
		"tail a.log n1 n2 n1 n2 n3",
	"same first lines at the first run": "add a.log.2 hi; add a.log.1 hi; add a.log hi go; tail a.log hi hi hi go",
	"same first lines after copytruncate": "add a.log hi; tail a.log hi; cp a.log a.log.1; tail a.log hi;" +
		"truncate a.log; add a.log hi go; tail a.log hi hi go; tail a.log hi hi go",
	"same first lines after compression": "add a.log hi; tail a.log hi; mv a.log a.log.1; gzip a.log.1; rm a.log.1;" +
		"add a.log hi go; tail a.log hi hi go; mv a.log.1.gz a.log.2.gz; tail a.log hi hi go",
	"same first lines after deletion": "add a.log hi; tail a.log hi; mv a.log gone; add a.log hi go; rm gone;" +
		"tail a.log hi hi go",
	"a short log that was never seen live": "add a.log hi go; tail a.log hi go; mv a.log a.log.2; add a.log.1 hi;" +
		"tail a.log hi go hi",
	"a reused inode": "add a.log n1 n2; tail a.log n1 n2; rm a.log; add a.log m1 m2 m3; tail a.log n1 n2 m1 m2 m3",
	"a copy before the truncation": "add a.log n1 n2; cp a.log a.log.1; add a.log n3; tail a.log n1 n2 n3;" +
		"truncate a.log; add a.log n4; tail a.log n1 n2 n3 n4; gzip a.log.1; rm a.log.1; tail a.log n1 n2 n3 n4",
	"a backup that outlives its log's rotation": "add a.log n1 n2; cp a.log a.log.old; add a.log n3; tail a.log n1 n2 n3;" +
		"mv a.log a.log.1; gzip a.log.1; rm a.log.1; add a.log n4; tail a.log n1 n2 n3 n4; tail a.log n1 n2 n3 n4",
	"a backup in another folder": "add x/a.log 10:00:01 10:00:02; cp x/a.log y/a.log; add x/a.log 10:00:03;" +
		"tail */a.log 10:00:01 10:00:02 10:00:03; tail */a.log 10:00:01 10:00:02 10:00:03",
	"compression that keeps the original": "add a.log.1 hi; gzip a.log.1; add a.log go; tail a.log hi go;" +
		"rm a.log.1; tail a.log hi go",
	"a log that is replaced by a longer copy": "add a.log n1 n2; tail a.log n1 n2; cp a.log new; add new n3;" +
		"mv new a.log; tail a.log n1 n2 n3",
	"a writer that is not in append mode": "add a.log n1; tail a.log n1; cp a.log a.log.1; truncate a.log; hole a.log;" +
		"add a.log n2; tail a.log n1 n2; add a.log n3; tail a.log n1 n2 n3",
	"other spellings": "add logs/a.log hi; tail logs/a.log hi; ln logs now; ln logs/a.log b.log; link logs/a.log c.log;" +
		"tail logs/a* hi; tail now/a.log hi; tail b.log hi; tail **/*.log hi; mv logs moved; add moved/a.log go;" +
		"tail moved/a.log hi go",
	"two logs that say the same": "add x/a.log n1 n2; add y/a.log n1 n2; add x/b.log n1 n2; tail x/a.log n1 n2;" +
		"tail y/a.log n1 n2 n1 n2; tail */*.log n1 n2 n1 n2 n1 n2",
	"rotation out of a glob": "add a.log.9 archive; add a.log n1; tail *.log n1; add a.log n2; mv a.log a.log.2;" +
		"gzip a.log.2; rm a.log.2; add a.log.1 n3; add a.log n4; tail *.log n1 n2 n3 n4",
	"a link that moves on": "add d/day1.log n1; add d/day0.log other; ln d/day1.log a.log; tail a.log n1; add d/day1.log n2;" +
		"add d/day2.log n3; rm a.log; ln d/day2.log a.log; tail a.log n1 n2 n3",
	"rotation behind a link": "add d/0.log n1; ln d/0.log a.log; tail a.log n1; add d/0.log n2; mv d/0.log d/0.log.1;" +
		"add d/0.log n3; tail a.log n1 n2 n3",
	"a finished log's last line": `add a1.log n1; raw a1.log {"word":"n2"}; add a2.log n3; tail a*.log n1 n3; age a1.log;` +
		`tail a*.log n1 n3 n2; raw a1.log \n{"word":; age a1.log; tail a*.log n1 n3 n2; raw a1.log "n4"}\n;` +
		"tail a*.log n1 n3 n2 n4",
	"a merge takes the log after its archives": "add a.log new; add a.log.1 old; gzip a.log.1; rm a.log.1; merge a.log new",
	"a merge counts rotations backwards":       "add a.log.9 new; add a.log.10 old; gzip a.log.10; rm a.log.10; merge a.log new",
	"a merge goes by dates":                    "add a.log-20240201 new; add a.log-20240131 old; merge a.log* new",
}

func TestEachLineIsLoadedOnce(t *testing.T) {
	for name, script := range scripts {
		for _, padding := range []int{0, 4200} {
			t.Run(fmt.Sprint(name, "/", padding), func(t *testing.T) {
				f := newFolder(t)
				f.padding = strings.Repeat("x", padding)
				f.play(script)
			})
		}
	}
}

func TestLinesThatStartAlikeForLongerThanAnyWindow(t *testing.T) {
	f := newFolder(t)
	f.padding = strings.Repeat("x", 200_000)
	f.play("add a.log n1 n2 n3; tail a.log n1 n2 n3; mv a.log a.log.2; add a.log.1 n4 n5; tail a.log n1 n2 n3 n4 n5;" +
		"add a.log n6; tail a.log n1 n2 n3 n4 n5 n6")
}

// format1Entry is what the first format of the ledger kept for a loaded text.
func format1Entry(text string) string {
	var heads []uint64
	for i := range min(len(text), 4096) {
		if text[i] == '\n' && len(heads) < 64 || i == 4095 {
			heads = append(heads, xxhash.Sum64String(text[:i+1]))
		}
	}
	entry, _ := json.Marshal(map[string]any{
		"format": 1, "offset": len(text), "lines": strings.Count(text, "\n"), "parser": "json",
		"heads": heads, "tail": xxhash.Sum64String(text[max(0, len(text)-4096):]),
	})
	return string(entry)
}

func TestEntriesOfFormat1GoOn(t *testing.T) {
	for _, padding := range []int{0, 1500, 4200} {
		for _, location := range []string{"a.log", "a*"} {
			f := newFolder(t)
			f.padding = strings.Repeat("x", padding)
			f.play("add a.log.2 hi n1 n2 n3; gzip a.log.2; rm a.log.2; add a.log.1 hi n4; add a.log hi n5")
			path, err := filepath.Abs("a.log")
			f.must(err)
			ledger := new(udxtest.Ledger)
			ledger.Put("tail "+path, "revision", "r")
			ledger.Put("tail "+path, "first", format1Entry(f.lines("hi", "n1", "n2", "n3")))
			ledger.Put("tail "+path, "second", format1Entry(f.lines("hi")))
			for _, want := range []string{f.lines("n4", "hi", "n5"), ""} {
				ledger.Commit()
				s := tail.New()
				s.Location = "tail:" + location
				out, err := udxtest.Read(t.Context(), s, udx.Request{Ledger: ledger})
				f.must(err)
				var got string
				for _, stream := range out.Streams {
					got += string(stream.Data)
				}
				if got != want {
					t.Errorf("%s with padding %d gave %q", location, padding, strings.ReplaceAll(got, f.padding, ""))
				}
			}
		}
	}
}
