package sidecar_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	engine "github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
	"github.com/rowchute/rowchute/plugins"
	"github.com/rowchute/rowchute/udx"
)

func TestOnlyTheConfiguredUserIsAdmitted(t *testing.T) {
	n := start(t, fmt.Sprintf("  user: %d\n", os.Getuid()+1))
	n.refuses(t, fmt.Sprintf(`set "user: %d"`, os.Getuid()), itemTable, from(os.DevNull), parser("XmlParser"))
}

func TestSQLReachesOnlyWhatTheConfigAllows(t *testing.T) {
	db, open, closed := pgtest.URL(t), t.TempDir(), t.TempDir()
	u, err := url.Parse(db)
	must(t, err)
	password, _ := u.User.Password()
	private := write(t, closed, "private.xml", items(0, 1))
	must(t, os.Symlink(private, filepath.Join(open, "link.xml")))
	load := func(params ...string) statement {
		return append(append(table("one int"), source("RowchuteSource")...), parser("RowchuteLoader", params...)...)
	}
	const query = "query=select 1 as one"
	jdbc := fmt.Sprintf("connect=jdbc:postgresql://%s%s?user=%s", u.Host, u.Path, u.User.Username())

	n := start(t, fmt.Sprintf("  allow: {connections: [fixed, files], folders: [%s]}\nconnections:\n  warehouse: %s\n  files: %[1]s\n  fixed: {url: %[2]q, query: select 1 as one}\n", open, db))
	r := n.refuses(t, fmt.Sprintf(`add the line - %q under sidecar.allow.hosts in %s`, u.Host, n.Config), load("connect="+db, query))
	if strings.Contains(r.log+n.Log(), ":"+password+"@") {
		t.Errorf("the password is in a log:\n%s%s", r.log, n.Log())
	}
	n.refuses(t, "sidecar.allow.connections", load("connect=@warehouse", query))
	n.refuses(t, "sidecar.allow.connections", inferDDL("@warehouse", "t", ""))
	n.refuses(t, "SQL cannot change that", load("connect=@fixed", "query=select 2 as one"))
	same(t, rows(t, n.copy(t, load("connect=@fixed")).out), "map[one:1]")
	for _, path := range []string{private, open + "/link.xml", open + "/*.xml", open + "/../" + filepath.Base(closed), "sqlite:" + private} {
		n.refuses(t, "sidecar.allow.folders", load("connect="+path), map[bool]statement{true: {"--set", query}}[strings.HasPrefix(path, "sqlite:")])
	}
	n.refuses(t, "plain path", load("connect=@files/{..,a}/"+filepath.Base(closed)))
	n.refuses(t, "sidecar.allow.folders", itemTable, from(os.DevNull), parser("FixParser", "dictionary="+private))
	n.refuses(t, "no parameter source_password_file is declared", load("connect="+db, "source_password_file="+private))

	// The sidecar's own passwords are for its named connections.
	n = start(t, fmt.Sprintf("  allow: {hosts: [%q]}\n", u.Host), "ROWCHUTE_SOURCE_PASSWORD="+password, "PGPASSWORD="+password)
	same(t, rows(t, n.copy(t, load(jdbc+"&password="+password, query)).out), "map[one:1]")
	n.refuses(t, "password", load(jdbc, query))
}

func TestAnIDLsIncludesStayInTheAllowedFolders(t *testing.T) {
	open, closed := t.TempDir(), t.TempDir()
	const inner = "struct Inner { 1: i32 n }"
	idl := func(name, included string) string {
		relative, err := filepath.Rel(open, included)
		must(t, err)
		return write(t, open, name, fmt.Sprintf("include %q\nstruct Outer { 1: inner.Inner inner }", relative))
	}
	inside, outside := idl("a.thrift", write(t, open, "inner.thrift", inner)), idl("b.thrift", write(t, closed, "inner.thrift", inner))
	record := write(t, open, "record", "\x0c\x00\x01\x08\x00\x01\x00\x00\x00\x07\x00\x00")
	n := start(t, fmt.Sprintf("  allow: {connections: [open, owners], folders: [%s]}\nconnections:\n  open: %[1]s\n  owners: {url: %s, idl: %s}\n", open, record, outside))
	for _, s := range []statement{
		slices.Concat(from(record), filter("RowchuteFilter")),
		slices.Concat(from(record), filter("RowchuteFilter", "filter=thrift-to-json")),
		slices.Concat(from(record), filter("RowchuteFilter", "filter=thrift-to-json", "parser=json")),
		source("RowchuteSource", "connect=@open/record"),
	} {
		contains(t, n.copy(t, s, each("--set", []string{"thrift_protocol=binary", "struct=Outer", "idl=" + inside})).out, "7")
		n.refuses(t, "sidecar.allow.folders", s, each("--set", []string{"thrift_protocol=binary", "struct=Outer", "idl=" + outside}))
	}
	contains(t, n.copy(t, source("RowchuteSource", "connect=@owners", "thrift_protocol=binary", "struct=Outer")).out, "7")
}

// A new parameter that names a place fails here until it has an Access, and a plugin
// that reads a file until it is confined or known to open no other.
func TestEveryParameterThatNamesAPlaceIsGuarded(t *testing.T) {
	const place = `(files?|folders?|dir|directory|paths?|ur[il]s?|endpoints?|hosts?|address|socket|proxy|profile|command)`
	named := regexp.MustCompile(`(?i)(^|_)` + place + `$`)
	inTheData := []string{"record_path", "ancestors"}
	selfContained := []string{"fix"}

	n, private := start(t, ""), write(t, t.TempDir(), "private", "")
	declared := read(t, "udx", "shim", "functions.inc")
	check := func(p udx.Param) {
		_, word, _ := strings.Cut(p.Help, "`")
		word, _, _ = strings.Cut(word, "`")
		free := (p.Type() == "string" || p.Type() == "list") && p.Choices == nil
		switch {
		case p.Access == udx.ReadsFiles:
			n.refuses(t, p.Name+": SQL may not use the path", source("RowchuteSource", "connect="+os.DevNull, p.Name+"="+private))
		case p.Access == udx.OwnerOnly && strings.Contains(declared, fmt.Sprintf("{%q,", p.Name)):
			t.Errorf("SQL can set %s", p.Name)
		case p.Access == udx.Harmless && free && (named.MatchString(p.Name) || named.MatchString(word)) && !slices.Contains(inTheData, p.Name):
			t.Errorf("%s seems to name a place, and has no Access", p.Name)
		}
	}
	for _, p := range engine.JobParams() {
		check(p)
	}
	for _, plugin := range engine.NewRegistry(plugins.All()...).Plugins() {
		if engine.KindOf(plugin) == "destination" {
			continue
		}
		spec := plugin.Spec()
		_, confinable := plugin.(interface{ Confine(udx.Guard) })
		for _, p := range spec.Params {
			check(p)
			if p.Access == udx.ReadsFiles && !confinable && !slices.Contains(selfContained, spec.Name) {
				t.Errorf("the %s of %s may lead to other files", p.Name, spec.Name)
			}
		}
	}
}

func TestASchemasIncludesStayInTheAllowedFolders(t *testing.T) {
	open, closed := t.TempDir(), t.TempDir()
	schema := func(content string) string {
		return `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">` + content + `</xs:schema>`
	}
	including := func(name, folder string) string {
		included := write(t, folder, "item.xsd", schema(`<xs:element name="item"><xs:complexType>`+
			`<xs:attribute name="paid" type="xs:boolean"/></xs:complexType></xs:element>`))
		relative, err := filepath.Rel(open, included)
		must(t, err)
		return write(t, open, name, schema(fmt.Sprintf(`<xs:include schemaLocation=%q/>`, relative)))
	}
	inside, outside := including("a.xsd", open), including("b.xsd", closed)
	write(t, open, "items.xml", `<items><item paid="1"/></items>`)
	n := start(t, fmt.Sprintf("  allow: {connections: [open], folders: [%s]}\nconnections:\n  open: %[1]s\n", open))
	items := func(schema string) statement {
		return slices.Concat(source("RowchuteSource", "connect=@open/items.xml"), each("--set", []string{"schema=" + schema}))
	}
	contains(t, n.copy(t, items(inside)).out, "true")
	n.refuses(t, "sidecar.allow.folders", items(outside))
	n.refuses(t, "sidecar.allow.folders", items(filepath.Join(closed, "item.xsd")))
}
