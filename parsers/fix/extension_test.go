package fix

import (
	"testing"

	"github.com/rowchute/rowchute/udx"
)

func TestTagsHaveTheirCurrentMeanings(t *testing.T) {
	log := frame("FIXT.1.1", "35=A|1603=Desk|") + frame("FIXT.1.1", "35=BF|1610=1|1611=0|1618=2|1619=D|1619=G|") +
		frame("FIXT.1.1", "35=8|1907=1|1903=000123|2524=1|")
	out := mustParse(t, with(func(p *Parser) { p.Names = "dictionary" }), log)
	equal(t, "rows", show(out), []string{
		"MsgType=A ApplicationSystemName=Desk",
		"MsgType=BF NoThrottles=1 [ThrottleAction=0 NoThrottleMsgType=2 [ThrottleMsgType=D] [ThrottleMsgType=G]]",
		"MsgType=8 NoRegulatoryTradeIDs=1 [RegulatoryTradeID=000123] TradeReportingIndicator=1",
	})
	equal(t, "kind", field(t, out, "tag 1903").Type.Kind, udx.Text)
}

// Tables hold these names, which the current specification spells otherwise.
func TestNamesInUseAreKept(t *testing.T) {
	p := with(func(p *Parser) { p.Names, p.Enums, p.TablePerType = "dictionary", "names", true })
	out := mustParse(t, p, frame("FIXT.1.1", "35=b|21=3|1008=0|"))
	equal(t, "part", field(t, out, "tag 21").Part, "MassQuoteAcknowledgement")
	equal(t, "column", field(t, out, "tag 1008").Name, "SideTrdSubTyp")
	equal(t, "code", out.Records[0].Values[3].Text, "MANUAL_ORDER_BEST_EXECUTION")
}

func TestShortNamesAreTheDictionarys(t *testing.T) {
	out := mustParse(t, New(), fix44("35=D|453=1|448=a|9001=x|"))
	names := []string{field(t, out, "tag 448").Short, field(t, out, "group 453").ShortGroup, field(t, out, "tag 9001").Short}
	equal(t, "names", names, []string{"PartyID", "NoPartyIDs", ""})
}
