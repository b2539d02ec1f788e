package fix

import (
	"strings"
	"testing"
)

var spelledSeparators = []string{";", ",", "\t", " ", "SOH", "<SOH>", "[SOH]", " | ", "| ", "␁", `\u0001`, `\x01`, `\001`}

func TestTheSeparatorIsWhatFollowsTheVersion(t *testing.T) {
	message := fix44("35=A|34=1|58=no; sorry, a¦b|554=secret|98=0|")
	for _, separator := range spelledSeparators {
		spelled := strings.ReplaceAll(message, "\x01", separator)
		log := "12:00 IN " + strings.TrimRight(spelled, " ") + "\r\n" + spelled + spelled
		out := mustParse(t, New(), log)
		const row = "35=A 34=1 58=no; sorry, a|b 554=*** 98=0"
		equal(t, separator, show(out), []string{"log_prefix=12:00 IN " + row, row, row})
		equal(t, separator+" counts", out.Counts, nil)
		equal(t, separator+" sniffed", sniff([]byte(log)), true)
	}
}

func TestARejectWithAnotherSeparatorHasNoPassword(t *testing.T) {
	for _, separator := range spelledSeparators {
		for _, message := range []string{"8=FIX.4.4|9=99|35=A|554=secret|98", "8=FIX.4.4|9=x|35=A|554=secret|10=000|"} {
			out := mustParse(t, New(), strings.ReplaceAll(message, "|", separator))
			if len(out.Records) > 0 || len(out.Rejects) > 0 && strings.Contains(string(out.Rejects[0].Raw), "secret") {
				t.Errorf("%q gave %v and %q", separator, show(out), out.Rejects[0].Raw)
			}
		}
	}
}

func TestAPrefixOnTheLineAboveIsKept(t *testing.T) {
	message := fix44("35=0|")
	log := "<12:00, outgoing>\n  (" + message + ")\n<12:01, event>\n  (Logon)\nReceived:\r\n\t" + message + "\nConnected\n" + message
	out := mustParse(t, New(), log)
	equal(t, "rows", show(out), []string{"log_prefix=<12:00, outgoing> 35=0", "log_prefix=Received: 35=0", "35=0"})
	equal(t, "lines", []int64{out.Records[0].Line, out.Records[1].Line, out.Records[2].Line}, []int64{2, 6, 8})
	equal(t, "counts", out.Counts, map[string]int64{figureNames[linesSkipped]: 3})
}
