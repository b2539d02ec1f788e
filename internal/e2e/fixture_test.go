package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
)

// The fixtures were written in frozenFolder, from files that were last changed at frozenTime.
const frozenFolder = "/tmp/frozen"

var frozenTime = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// copyFixture fills a folder with a fixture's files, as they were when it was written.
func copyFixture(dir, name string) error {
	files := os.DirFS(filepath.Join("testdata", "frozen", "stored", name))
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Chtimes(filepath.Join(dir, path), frozenTime, frozenTime)
	})
}

// ledgerRow matches the id, the scope's id, the scope and the key of a ledger's row in a dump.
var ledgerRow = regexp.MustCompile(`'[0-9a-f-]{36}', ?'[0-9a-f-]{36}', ?'(".*?")', ?'(".*?")'`)

// movedDump returns the dump in a folder as if it had been written there. More
// text to replace may be given, as old and new in turn.
//
// The ledger's ids are hashes of the text. They are worked out here as commit
// 20bc7c0 did, and never by today's code, which is what is being tested.
func movedDump(dir string, replacements ...string) (string, error) {
	dump, err := os.ReadFile(filepath.Join(dir, "stored.sql"))
	if err != nil {
		return "", err
	}
	replacements = append(replacements, frozenFolder, dir)
	before, after := incrementalHashes(frozenFolder), incrementalHashes(dir)
	for i := range before {
		replacements = append(replacements, before[i], after[i])
	}
	moved := strings.NewReplacer(replacements...).Replace(string(dump))
	return ledgerRow.ReplaceAllStringFunc(moved, func(row string) string {
		quoted := ledgerRow.FindStringSubmatch(row)
		scope, _ := strconv.Unquote(quoted[1])
		key, _ := strconv.Unquote(quoted[2])
		scopeID := ledgerID(scope)
		return fmt.Sprintf("'%s','%s','%s','%s'", ledgerID(scopeID+key), scopeID, quoted[1], quoted[2])
	}), nil
}

func ledgerID(text string) string {
	sum := sha256.Sum256([]byte(text))
	return uuid.UUID(sum[:16]).String()
}

// incrementalHashes returns the hashes in the scopes of the incremental
// fixture's loads, which cover the full path of the source database.
func incrementalHashes(dir string) (hashes []string) {
	for _, load := range []struct{ schema, table, query, column string }{
		{schema: "main", table: "orders", column: "id"},
		{schema: "main", table: "orders", column: "updated_at"},
		{query: "SELECT n, page FROM clicks", column: "n"},
	} {
		read := []string{filepath.Join(dir, "shop.db"), load.schema, load.table, load.query, "", load.column}
		hashes = append(hashes, fmt.Sprintf("%016x", xxhash.Sum64String(fmt.Sprintf("%q 0/0", read))))
	}
	return hashes
}
