package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv"
	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/internal/testenv/udxhost"
)

func inFixture(t *testing.T, name string) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "frozen") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	must(t, copyFixture(dir, name))
	return dir
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// The fixture was written by the same load, from in/1.xml.
func TestFrozenPostgres(t *testing.T) {
	t.Parallel()
	url, dir := pgtest.URL(t), inFixture(t, "postgres")
	dump, err := movedDump(dir)
	must(t, err)
	pgtest.Query(t, url, dump)

	const outer, inner = "a_name_that_is_far_too_long_for_postgresql", "to_keep_whole_in_one_column"
	order := fmt.Sprintf(`<r><order id="2"><total>7</total><%s><%s>long 2</%[2]s></%[1]s>`+
		`<line><sku>C</sku></line></order></r>`, outer, inner)
	must(t, os.WriteFile(filepath.Join(dir, "in", "2.xml"), []byte(order), 0o600))
	for range 2 {
		run(t, dir, "rowchute", "load", "in/", "--to", url, "--table", "orders", "--document", "order",
			"--repeats", "tables", "--once")
	}
	rows := pgtest.Query(t, url, `SELECT attr_id, total_text::float,
		a_name_that_is_far_too_long_for_postgresql_to_keep_who_4d1f7b2f,
		line_sku_text FROM orders o LEFT JOIN orders_line l ON l.parent_row_id = o.row_id ORDER BY 1, 4`)
	equal(t, fmt.Sprint(rows), "[[1 10.5 long 1 A] [1 10.5 long 1 B] [2 7 long 2 C]]")
}

// The fixture's drain was killed with three ids in the ledger, the last that of a
// reject. The test plays a broker that never heard their acknowledgements.
func TestFrozenQueue(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sqlite3")
	broker, dir := amqtest.New(t, amqtest.Options{}), inFixture(t, "queue")
	url := broker.URL("/queue/orders")
	must(t, broker.Send("/queue/orders", []string{
		"<order><id>1</id></order>", "<order><id>2</id></order>", "<order><id>broken", "<order><id>4</id></order>",
	}))

	// A broker chooses its own ids, so the ledger is given those.
	replacements := []string{"127.0.0.1:42731", broker.Stomp}
	listed := json.NewDecoder(strings.NewReader(run(t, dir, "rowchute", "rows", url, "--body", "text",
		"--message-headers", "message-id", "--format", "jsonl")))
	for n := 1; n <= 3; n++ {
		var message map[string]string
		must(t, listed.Decode(&message))
		replacements = append(replacements, fmt.Sprint("ID:vm-33651-1799088691344-3:2:-1:1:", n), message["message_id"])
	}
	dump, err := movedDump(dir, replacements...)
	must(t, err)
	run(t, dir, "sqlite3", "rowchute.db", dump)

	run(t, dir, "rowchute", "load", url)
	equal(t, run(t, dir, "sqlite3", "rowchute.db", "SELECT id_text FROM orders ORDER BY 1"), "1\n2\n4\n")
	depth, err := broker.Depth("orders")
	must(t, err)
	equal(t, fmt.Sprint(depth), "0")

	must(t, broker.Send("/queue/orders", []string{"<order><id>cut"}))
	drain := exec.CommandContext(t.Context(), "rowchute", "load", url)
	drain.Dir = dir
	if log, _ := drain.CombinedOutput(); drain.ProcessState.ExitCode() != 3 {
		t.Fatalf("a drain with a reject ended with %v\n%s", drain.ProcessState, log)
	}
	equal(t, run(t, dir, "sqlite3", "rowchute.db", "SELECT body FROM orders_rejects ORDER BY 1"),
		"<order><id>broken\n<order><id>cut\n")
}

// The fixture was written by the same COPY, without replay.
func TestFrozenSidecarJournal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("Vertica, and so the shim, is for Linux")
	}
	testenv.Need(t, "g++")
	host, err := udxhost.Build(udxhost.Sanitized)
	must(t, err)
	const id = "20270104-185133-ed74bbp7"
	dir := inFixture(t, "sidecar")
	sidecar, err := udxhost.Start(exec.CommandContext(t.Context(), "rowchute"), dir,
		"  keep_journal: 1000000h\n  allow: {hosts: [127.0.0.1]}\n")
	must(t, err)
	defer sidecar.Stop(syscall.SIGKILL)

	if list := run(t, dir, "rowchute", "journal", "--config", sidecar.Config); !strings.Contains(list, id+"  2") {
		t.Errorf("the journal and its two messages are not in:\n%s", list)
	}
	replay := append([]string{"ROWCHUTE_SOCKET=" + sidecar.Socket}, host...)
	replay = append(replay, "--column", "id_text int", "--column", "note_text varchar", "--column", "region varchar",
		"--column", "message_timestamp timestamptz", "--source", "ActiveMQSource", "--parser", "ActiveMQLoader",
		"--set", "connect=tcp://127.0.0.1:42731", "--set", "topic=inbox", "--set", "document=order",
		"--set", "message_headers=region,timestamp", "--set", "replay="+id)
	equal(t, run(t, dir, "env", replay...),
		`{"id_text":"1","region":"EU","message_timestamp":"2027-01-04 18:51:33.292+00:00"}
{"id_text":"2","note_text":"é","region":"EU","message_timestamp":"2027-01-04 18:51:33.294+00:00"}
`)
}
