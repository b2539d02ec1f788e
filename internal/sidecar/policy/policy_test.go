package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/config"
	"github.com/rowchute/rowchute/udx"
)

func check(t *testing.T, ask func(string) error, want map[string]bool) {
	t.Helper()
	for what, allowed := range want {
		if err := ask(what); (err == nil) != allowed {
			t.Errorf("%s: allowed should be %v, got %v", what, allowed, err)
		}
	}
}

// No name here is dialled or looked up.
func TestNames(t *testing.T) {
	p := Policy{File: "r.yaml", Allow: config.Allow{
		Hosts:       []string{"db.example:5432", "MQ.example", "*.lake.example", "192.0.2.0/24", "[2001:db8::1]:80"},
		Cloud:       []string{"s3://feeds/", "dynamodb://prod-*"},
		Connections: []string{"shop"},
	}}
	check(t, p.Host, map[string]bool{
		"DB.example:5432": true, "db.example:22": false, "db.example": false, "db.example.test:5432": false,
		"mq.example:1": true, "a.lake.example:1": true, "alake.example:1": false, ":5432": false,
		"192.0.2.9:1": true, "198.51.100.9:1": false, "[2001:db8::1]:80": true, "[2001:db8::1]:81": false,
	})
	check(t, p.Cloud, map[string]bool{"s3://feeds": true, "s3://feeds2": false, "dynamodb://prod-a": true, "dynamodb://test": false})
	check(t, p.Connection, map[string]bool{"shop": true, "warehouse": false})
	if err := p.Host("x.example:1"); !strings.Contains(err.Error(), `- "x.example:1" under sidecar.allow.hosts in r.yaml`) {
		t.Errorf("the refusal does not name the line: %v", err)
	}
}

func TestPaths(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"open/sub", "open2", "closed/deep"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"open/sub/f", "closed/deep/f", "closed/f"} {
		if err := os.WriteFile(filepath.Join(root, file), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"open/out": "closed/deep", "open/dead": "closed/later", "open/f": "closed/f", "alias": "open"} {
		if err := os.Symlink(filepath.Join(root, target), filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	p := Policy{Allow: config.Allow{Folders: []string{root + "/alias"}}}
	check(t, func(name string) error { return p.Path(root + "/" + name) }, map[string]bool{
		"open": true, "open/": true, "alias/sub": true, "open/new/file": true, "open/sub/../a": true,
		"alias/sub/f": true, "open/f": false, "open/out/f": false, "open/out/../f": false,
		"": false, "open2": false, "open/../closed": false, "open/out": false, "open/out/new": false,
		"open/out/../a": false, "open/dead": false, "open/dead/a": false, "open/new/../../closed": false,
	})
	files := udx.Param{Value: new([]string), Access: udx.ReadsFiles}
	check(t, func(value string) error { return p.Param(files, value) }, map[string]bool{
		root + "/open/a, " + root + "/open/b": true, root + "/open/a," + root + "/closed/b": false, "relative": false,
	})
	if p.Param(udx.Param{Access: udx.OwnerOnly}, root+"/open/a") == nil {
		t.Error("SQL set a parameter that is the owner's")
	}
}
