package plan

import (
	"strings"
	"testing"
)

// The hashes are in users' tables, so they are spelled out here.
func TestNames(t *testing.T) {
	n := &Namer{Bytes: 20}
	for _, c := range []struct{ name, path, want string }{
		{"ship-to", "ship-to", "ship_to"},
		{"ship_to", "ship/to", "ship_to_fe19ecb9"},
		{"SHIP.TO", "SHIP.TO", "SHIP_TO_f8d33e74"},
		{"業務報告業務報告", "業務報告業務報告", "業_32449cb0_報告"},
		{"", "1", "column"},
	} {
		if got := n.Name(c.name, c.path); got != c.want {
			t.Errorf("%q at %q is %s, want %s", c.name, c.path, got, c.want)
		}
	}
}

func TestANameThatWasCutAtItsEndIsStillFound(t *testing.T) {
	n := &Namer{Bytes: 20}
	n.Offer("業務報_32449cb0")
	if got := n.Name("業務報告業務報告", "業務報告業務報告"); got != "業務報_32449cb0" {
		t.Errorf("got %s", got)
	}
}

func TestAnExistingNameWins(t *testing.T) {
	n := &Namer{Lower: true}
	for _, name := range []string{"Ship To", "ship_to_fe19ecb9", "ID", "id"} {
		n.Offer(name)
	}
	got := []string{n.Name("ship_to", "ship/to"), n.Name("ship-to", "ship-to"), n.Name("id", "id"), n.Name("ID", "ID"), n.Name("New", "New")}
	if want := "ship_to_fe19ecb9,Ship To,id,ID,new"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
