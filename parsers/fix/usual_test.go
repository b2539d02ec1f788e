package fix

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rowchute/rowchute/internal/simd/bytescan"
	"github.com/rowchute/rowchute/udx"
)

// TestTheShortCutChangesNothing mixes usual messages with those that are nearly so.
func TestTheShortCutChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	strays := []string{"55=A|", "58=text|", "58=554=x|", "58=é|", "9001=2|", "9002=1|", "055=B|", "269=1|", "1128=7|", "554=secret|", "1234567=x|", "268=0|", "44=a^b|",
		"9001=2|9002=1|9002=1|", "9001=2|55=A|", "9002=2|9001=2|", "49=VENUE|", "49=OTHER|", "43=Y|", "43=N|97=Y|"}
	for range 300 {
		var log strings.Builder
		for range 40 {
			entries := random.IntN(4)
			fields := []string{pick("35=W|", "35=X|", "35=X|", "35=UB|"), pick("", "1128=6|"), "49=VENUE|", fmt.Sprintf("268=%d|", entries)}
			for range entries {
				fields = append(fields, "269=0|", pick("", "55=B|"), "270=1.5|")
			}
			if at := 1 + random.IntN(len(fields)); random.IntN(2) == 0 {
				fields = slices.Insert(fields, at, pick(strays...))
			}
			message := frame(pick("FIX.4.4", "FIX.4.4", "FIXT.1.1", "FIX.4.9"), strings.Join(fields, "")+pick("", "262=id|"))
			message = strings.Replace(message, pick("", "", "", "", "VENUE", "9="), pick("", "", "", "", "9=1"), random.IntN(2))
			log.WriteString(pick("", "", " ", "12:00 \xe9: ") + strings.ReplaceAll(message, "\x01", pick("\x01", "|")) + pick("\n", "\n", "\r\n", ""))
		}
		p := New()
		p.Enums, p.TablePerType = pick("codes", "names"), random.IntN(2) == 0
		checkShortCut(t, p, log.String())
	}
}

func TestTheShortCutLeavesAnUnknownGroup(t *testing.T) {
	plain, grouped := frame("FIX.4.4", "35=D|9001=2|9002=5|55=A|"), frame("FIX.4.4", "35=D|9001=2|9002=5|9002=6|55=A|")
	checkShortCut(t, New(), strings.Repeat(plain+"\n"+plain+"\n"+grouped+"\n", 5))
}

func TestFieldsAreWalkedAsThePortableLoopsDo(t *testing.T) {
	cache, slots := new(tagCache), make([]slot, 9)
	for number := 1; number < 11; number++ {
		cache.add('|', number, tagIndex(number-1))
	}
	for i := range slots {
		slots[i] = slot{field: udx.FieldID(i + 20), role: role(min(i, 1) + i/8), member: i < 7}
	}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(rapid.StringMatching(`(\|([1-9]|[2-4]|[2-4]|1[01])=[=a-c<0-9]{0,9}){0,12}`).Draw(t, "fields") + "|end of the data")
		start := walk{data: slices.Grow(data, 8), cache: cache, leader: 1, entry: 19, left: rapid.IntRange(0, 3).Draw(t, "entries"), entries: 1, message: 1}
		start.marks = bytescan.Of('|').Mark(nil, data).Positions(nil)
		for _, loops := range [][2]func(*walk, []slot){{(*walk).placePlain, (*walk).placePlainPortable}, {(*walk).placeMembers, (*walk).placeMembersPortable}} {
			var states [2][]any
			for i, loop := range loops {
				w, slots := start, slices.Clone(slots)
				w.cells = make([]udx.Cell, 1, 2*len(w.marks)+1)
				loop(&w, slots)
				states[i] = []any{w.marks, w.cells, w.left, w.entries, slots}
			}
			if !reflect.DeepEqual(states[0], states[1]) {
				t.Fatalf("%s gives %v, want %v", data, states[0], states[1])
			}
		}
	})
}
