package printable

import "testing"

func TestLineSpellsWhatWouldAct(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "",
		"café 'x' \\":      "café 'x' \\",
		"\x1b[2Ja\r\nb\t":  `\x1b[2Ja\r\nb\t`,
		"é\u009bé\x7f":     `é\u009bé\x7f`,
		"a\u202eb":         `a\u202eb`,
		"a\xff\xfe\x00end": "a\ufffd" + `\x00end`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
