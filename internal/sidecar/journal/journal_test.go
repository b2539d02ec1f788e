package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rowchute/rowchute/udx"
)

var body = []udx.Constant{{Field: udx.Field{Path: "body", Name: "body", Type: udx.Type{Kind: udx.Text}}, Value: []byte{}}}

var messages = []udx.Stream{
	{Name: "ID:1", Message: &udx.Message{Body: []byte("\xff\x00\n<a/>"), Otherwise: body}},
	{Name: "ID:2", Constants: body, Message: &udx.Message{Decoded: true}},
	{Name: "ID:3", Message: &udx.Message{Err: errors.New("an object message")}},
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, f Folder, commit bool) (id, path string) {
	w, err := f.Create("orders")
	must(t, err)
	for _, m := range messages {
		must(t, w.Add(m))
	}
	if commit {
		must(t, w.Commit())
	}
	must(t, w.Close())
	return w.ID, filepath.Join(string(f), w.ID+extension)
}

func read(f Folder, id string) (got []udx.Stream, err error) {
	r, err := f.Open(id)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	_, err = r.Each(func(s udx.Stream) error { got = append(got, s); return nil })
	return got, err
}

func TestOnlyACommittedJournalExists(t *testing.T) {
	f := Folder(filepath.Join(t.TempDir(), "new"))
	id, _ := write(t, f, true)
	write(t, f, false)
	if entries, _ := f.entries(); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	if got, err := read(f, id); err != nil || !reflect.DeepEqual(got, messages) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := read(f+"/../new/../new", "../new/"+id); err == nil {
		t.Error("an ID left the folder")
	}
}

func TestDamageIsAnError(t *testing.T) {
	f := Folder(t.TempDir())
	id, path := write(t, f, true)
	whole, err := os.ReadFile(path)
	must(t, err)
	for n := range len(whole) - 1 {
		must(t, os.WriteFile(path, whole[:n], 0o600))
		if _, err := read(f, id); err == nil {
			t.Fatalf("a journal cut at %d passed for whole", n)
		}
	}
	must(t, os.WriteFile(path, bytes.Replace(whole, []byte(`"version":1`), []byte(`"version":2`), 1), 0o600))
	if _, err := read(f, id); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a newer journal gave %v", err)
	}
}

func TestPruneKeepsNewJournalsAndOtherFiles(t *testing.T) {
	f := Folder(t.TempDir())
	_, old := write(t, f, true)
	id, _ := write(t, f, true)
	other, past := filepath.Join(string(f), "notes"), time.Now().Add(-2*time.Hour)
	must(t, errors.Join(os.WriteFile(other, nil, 0o600), os.Chtimes(other, past, past), os.Chtimes(old, past, past), f.Prune(time.Hour)))
	if ids, err := f.IDs(); err != nil || !reflect.DeepEqual(ids, []string{id}) {
		t.Errorf("left %v, %v", ids, err)
	}
	_, err := os.Stat(other)
	must(t, err)
}

// FuzzDamage replaces a part of a journal, which must then be refused or read as before.
func FuzzDamage(f *testing.F) {
	folder := Folder(f.TempDir())
	id, path := write(f, folder, true)
	whole, err := os.ReadFile(path)
	must(f, err)
	f.Add(uint(bytes.Index(whole, []byte("ID:2"))), uint(4), []byte("ID:7"))
	f.Add(uint(bytes.Index(whole, []byte(`"Kind":5`))), uint(8), []byte(`"Kind":200`))
	f.Add(uint(0), uint(len(whole)), []byte(`{"version":1,"crc32":0}`+"\n"))
	f.Fuzz(func(t *testing.T, at, cut uint, added []byte) {
		at = min(at, uint(len(whole)))
		cut = min(cut, uint(len(whole))-at)
		must(t, os.WriteFile(path, slices.Concat(whole[:at], added, whole[at+cut:]), 0o600))
		if got, err := read(folder, id); err == nil && !reflect.DeepEqual(got, messages) {
			t.Errorf("got %+v", got)
		}
	})
}
