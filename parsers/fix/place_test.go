package fix

import (
	"regexp"
	"strings"
	"testing"
)

// Each case is its own input, without the brackets.
var groupCases = []struct{ name, version, row string }{
	{"optional member", "FIX.4.4", "35=W 268=2 [269=0 270=5] [269=1 270=6 271=9] 813=1"},
	{"no message type", "FIX.4.4", "268=2 [269=0 270=5] [269=1 270=6 271=9]"},
	{"unknown message type", "FIX.4.2", "35=U9 268=2 [269=0 270=5] [269=1 270=6 271=9]"},
	{"another first member", "FIX.4.4", "35=X 268=2 [269=0 279=1] [269=1 279=0 271=9]"},
	{"nested", "FIX.4.4", "35=8 453=3 [448=A] [448=B 802=2 [523=x 803=4] [523=y] 452=1] [448=C] 55=Z"},
	{"empty", "FIX.4.4", "35=8 453=0 55=Z"},
	{"group of a later version", "FIX.4.2", "35=D 453=2 [448=A 452=1] [448=B 802=1 [523=x]] 55=Z"},
	{"member of a later version", "FIX.4.2", "35=W 268=1 [269=0 1023=1]"},
	{"custom tag in each entry", "FIX.4.4", "35=W 268=2 [269=0 5001=a] [269=1 5001=b] 5002=c"},
	{"custom tag in the first entry", "FIX.4.4", "35=W 268=2 [269=0 5001=a] [269=1]"},
	{"custom tags inside the last entry", "FIX.4.4", "35=W 268=2 [269=0] [269=1 5001=a 5002=b 270=6] 5003=c"},
	{"custom tag after a nested group", "FIX.4.4", "35=8 453=2 [448=A 802=1 [523=x] 5001=a] [448=B 802=1 [523=y] 5001=b]"},
	{"top-level tag in each entry", "FIX.4.4", "35=W 268=2 [269=0 55=A] [269=1 55=B] 55=C"},
	{"lines of text", "FIX.4.2", "35=B 33=1 [58=a] 149=x"},
	{"field that a specification takes for a group", "FIXT.1.1", "1128=7 35=c 263=1 1017=2"},
	{"unknown group", "FIX.4.4", "35=D 5000=2 [5001=a 5002=5] [5001=b 5002=6 5003=9] 55=Z"},
	{"unknown group of known tags", "FIX.4.4", "35=D 5000=2 [55=A 44=1] [55=B 44=2] 54=1"},
	{"unknown groups nested", "FIX.4.4", "35=D 5000=2 [5001=a 5010=2 [5011=x] [5011=y]] [5001=b 5002=2 5010=3 [5011=z] [5011=w] [5011=v]]"},
	{"unknown group in a known one", "FIX.4.4", "35=W 268=2 [269=0 5010=2 [5011=x] [5011=y] 270=1] [269=1 270=2]"},
	{"number that counts nothing", "FIX.4.4", "35=W 268=2 [269=0 5001=2 270=1] [269=1 5001=2 270=2] 5002=2 5003=a"},
	{"unknown tags in pairs", "FIX.4.4", "35=D 5001=2 5002=a 5001=7 5002=b"},
	{"FIX 5.0", "FIXT.1.1", "1128=9 35=d 555=2 [600=A 624=1] [600=B 624=2] 562=1 864=1 [865=5 1145=1] 969=1"},
}

var brackets = regexp.MustCompile(`[][]`)

func messageOf(version, row string) string {
	return frame(version, strings.ReplaceAll(brackets.ReplaceAllString(row, ""), " ", "|")+"|")
}

func TestGroups(t *testing.T) {
	var all string
	var rows []string
	for _, c := range groupCases {
		out := mustParse(t, New(), messageOf(c.version, c.row), 9)
		equal(t, c.name, show(out), []string{c.row})
		equal(t, c.name+": counts", out.Counts, nil)
		all, rows = all+messageOf(c.version, c.row), append(rows, c.row)
	}
	equal(t, "messages after others", show(mustParse(t, New(), all+all)), append(rows, rows...))
}

func TestWrongCountKeepsEveryEntry(t *testing.T) {
	for _, row := range []string{"35=W 268=3 [269=0] [269=1] 55=Z", "35=W 268=1 [269=0] [269=1]", "35=W 268=0 [269=0]", "35=W 268=x [269=0]", "35=W 268=2 55=Z"} {
		out := mustParse(t, New(), messageOf("FIX.4.4", row), 9)
		equal(t, "row", show(out), []string{row})
		equal(t, row, out.Counts, counts{"groups with a wrong count": 1})
	}
}
