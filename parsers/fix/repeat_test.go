package fix

import "testing"

func TestATagSentTwiceWithOneValueIsThatValue(t *testing.T) {
	for body, want := range map[string]string{
		"35=D|34=1|43=Y|34=1|43=Y|11=a|":          "35=D 34=1 43=Y 11=a",
		"35=D|9001=x|11=a|9001=x|9001=x|":         "35=D 9001=x 11=a",
		"35=D|34=1|34=1|34=2|":                    "35=D 34=1 34=1 34=2",
		"35=W|268=2|269=0|270=5|270=5|269=0|":     "35=W 268=2 [269=0 270=5] [269=0]",
		"35=W|34=1|34=1|269=0|270=5|269=1|270=5|": "35=W 34=1 269=0 270=5 269=1 270=5",
	} {
		equal(t, body, show(mustParse(t, New(), fix44(body))), []string{want})
	}
}

func TestResentMessagesAreCounted(t *testing.T) {
	var log string
	for _, header := range []string{"", "43=N|97=N|", "43=Y|", "", "97=Y|", "43=Y|97=Y|", "43=N|"} {
		log += fix44("35=8|"+header+"17=E1|") + "\n"
	}
	equal(t, "counts", mustParse(t, New(), log).Counts, map[string]int64{figureNames[resent]: 3})
}
