package spark

import "testing"

func TestTypeNames(t *testing.T) {
	for name, want := range map[string]string{
		"struct<a b:int,c>:map<int,decimal(2,1)>>": "struct<a b 32-bit integer, c> map<32-bit integer, decimal(2,1)>>",
		"array<interval day to second>":            "list<interval(6)>",
		"map<string collate UTF8_LCASE,variant>":   "map<text, json>",
		"struct<>":                                 "struct",
		"void":                                     "text",
		"struct<a:b:int>":                          "",
		"map<int>":                                 "",
		"array<int":                                "",
	} {
		c := column(name)
		if (c.Unreadable != "") != (want == "") || want != "" && c.Type.String() != want {
			t.Errorf("%s: got %s (unreadable: %q), want %q", name, c.Type, c.Unreadable, want)
		}
	}
}

func FuzzTypeNames(f *testing.F) {
	f.Add("map<array<decimal(3,1)>,struct<a:date>>")
	f.Fuzz(func(t *testing.T, name string) {
		if c := column(name); c.Unreadable == "" && name != "" && c.Type.String() == "unknown" {
			t.Errorf("%q is neither mapped nor refused", name)
		}
	})
}
