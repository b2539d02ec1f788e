package modeltest

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/plugins"
)

// dieAt makes the test program run one load, and be killed before that many of its statements.
const dieAt = "ROWCHUTE_TEST_DIE_AT"

func TestMain(m *testing.M) {
	statements, err := strconv.Atoi(os.Getenv(dieAt))
	if err != nil {
		pgtest.Main(m)
		return
	}
	if err := load(context.Background(), slog.New(&fuse{statements}), os.Args[1:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// fuse is a log that kills the process at a statement.
type fuse struct{ left int }

func (f *fuse) Enabled(context.Context, slog.Level) bool { return true }
func (f *fuse) WithAttrs([]slog.Attr) slog.Handler       { return f }
func (f *fuse) WithGroup(string) slog.Handler            { return f }

func (f *fuse) Handle(_ context.Context, r slog.Record) error {
	if r.Message != "running SQL" {
		return nil
	}
	f.left--
	if f.left == 0 {
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	return nil
}

// load runs a job. The arguments are its destination, its files, and settings such as mode=merge.
func load(ctx context.Context, log *slog.Logger, args []string) error {
	var files []string
	settings := map[string][]string{}
	for _, arg := range args[1:] {
		if name, value, isSetting := strings.Cut(arg, "="); isSetting && !filepath.IsAbs(arg) {
			settings[name] = []string{value}
		} else {
			files = append(files, arg)
		}
	}
	job, err := rowchute.NewRegistry(plugins.All()...).NewJob(rowchute.Settings{Sources: files, To: args[0], Params: settings})
	if err != nil {
		return err
	}
	job.Log = log
	_, err = job.Run(ctx)
	return err
}

// trial is one feed, and one way to load it.
type trial struct {
	format
	mode, repeats string
	seed          uint64
	// kills has each day's load killed, at a later statement each time, until one gets through.
	kills bool
}

func (tr trial) run(db database) {
	feed, dir := newFeed(tr.seed, tr.depth), db.TempDir()
	args := func(table, mode string, files ...string) []string {
		args := slices.Concat([]string{db.url, "table=" + table, "mode=" + mode, "repeats=" + tr.repeats}, tr.settings, files)
		if mode == "merge" {
			args = append(args, "key="+tr.key)
		}
		return args
	}
	var files, contents []string
	defer func() {
		if db.Failed() {
			db.Logf("the days were:\n%.20000s", strings.ReplaceAll(strings.Join(contents, "\n"), "long long ", ""))
		}
	}()
	for day := range days {
		file := filepath.Join(dir, fmt.Sprintf("day%d.%s", day, tr.extension))
		files, contents = append(files, file), append(contents, tr.write(feed.day(day, tr.mode == "merge")))
		db.must(os.WriteFile(file, []byte(contents[day]), 0o600))
		if tr.kills {
			loadWithKills(db, rand.New(rand.NewPCG(tr.seed, uint64(day))), args("daily", tr.mode, file))
		} else {
			db.must(load(db.Context(), nil, args("daily", tr.mode, file)))
		}
	}
	// A replace keeps the columns of all the days, and the rows of the last.
	db.must(load(db.Context(), nil, args("whole", strings.Replace(tr.mode, "replace", "append", 1), files...)))
	together := db.read("whole", tr.key)
	if tr.mode == "replace" {
		maps.DeleteFunc(together, func(fact, _ string) bool {
			id, _, _ := strings.Cut(strings.Replace(fact, "/", " ", 1), " ")
			number, err := strconv.Atoi(id)
			return err == nil && number < 100*days
		})
	}
	if len(together) < 10 {
		db.Errorf("hardly anything was loaded: %v", together)
	}
	if lines := differences(db.read("daily", tr.key), together); len(lines) > 0 {
		db.Errorf("%d differences:\n%s", len(lines), strings.Join(lines[:min(len(lines), 8)], "\n"))
	}
}

func loadWithKills(db database, r *rand.Rand, args []string) {
	for statements := 1 + r.IntN(20); ; statements += 1 + r.IntN(20) {
		cmd := exec.CommandContext(db.Context(), os.Args[0], args...)
		cmd.Env = append(os.Environ(), fmt.Sprint(dieAt, "=", statements))
		out, err := cmd.CombinedOutput()
		if err == nil {
			return
		}
		if cmd.ProcessState == nil || cmd.ProcessState.Exited() {
			db.Fatalf("%v: %s", err, out)
		}
		db.Logf("killed before statement %d", statements)
	}
}

// eachTrial numbers the ways to load a feed of each format.
func eachTrial(yield func(int, trial) bool) {
	n := 0
	for _, f := range formats {
		for _, repeats := range []string{"tables", "json", "join"} {
			for _, mode := range []string{"append", "merge", "replace"} {
				n++
				if (f.depth > 0 || repeats == "tables") && !yield(n, trial{format: f, mode: mode, repeats: repeats}) {
					return
				}
			}
		}
	}
}

var databases = []string{"sqlite", "postgres", "vertica"}

func (tr trial) start(t *testing.T, kind string) {
	t.Run(fmt.Sprintf("%s/%s/%s/%s/%d", kind, tr.extension, tr.repeats, tr.mode, tr.seed), func(t *testing.T) {
		t.Parallel()
		tr.run(newDatabase(t, kind))
	})
}

// The databases take turns, so that each gets every mode with every --repeats, and every format.
func TestOneByOneEqualsTogether(t *testing.T) {
	for n, tr := range eachTrial {
		tr.seed = uint64(n)
		tr.start(t, databases[(n+(n-1)/3+(n-1)/9)%len(databases)])
	}
}

func TestKilledLoadsLeaveNoTrace(t *testing.T) {
	for _, kind := range databases {
		trial{format: formats[0], mode: "append", repeats: "tables", seed: 1, kills: true}.start(t, kind)
	}
}

// The long form tries each way on each database, with a new feed each time and kills in every fourth.
func TestLongForm(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("ROWCHUTE_TEST_DRIFT_SEEDS")) // none, unless it is a number
	for round := range seeds {
		for n, tr := range eachTrial {
			for i, kind := range databases {
				tr.seed, tr.kills = uint64(1000*(round+1)+10*n+i), (round+n+i)%4 == 3
				tr.start(t, kind)
			}
		}
	}
}
