package json

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var validValues = []string{
	`{"a":1,"b" : [true, false,null, {} ,[ ]],"":{"c":{"d":[[-0.5e+10,0,1E2]]}}}`,
	`"é \" \\ \/ \b\f\n\r\t \u00e9 \ud83d` + "\xff\x7f" + ` and more than a word of text"`,
	"[\n\t123456789012345678.90,\r\n -7e-03 ]", `-0`, `null`,
	strings.Repeat(`[{"a":`, 31) + "1" + strings.Repeat("}]", 31),
}

// agreeWithJSONText reports whether the value at the start of data is plainly valid.
func agreeWithJSONText(t *testing.T, data []byte) bool {
	t.Helper()
	end := skipValid(data, 0)
	value, err := jsontext.NewDecoder(bytes.NewReader(data), lenient...).ReadValue()
	if end > 0 && (err != nil || len(value) != end) {
		t.Fatalf("%q passed up to %d, and jsontext gives %q and: %v", data, end, value, err)
	}
	return end > 0
}

func TestOnlyValidJSONIsPassedOver(t *testing.T) {
	const padding, marks = "\n                ", `{}[],:"\/ -+.eE019aufntG` + "\x00\x1f\n\x80\xa2\xdc"
	random := rand.New(rand.NewPCG(1, 2))
	for _, value := range validValues {
		whole := []byte(value + padding)
		if !agreeWithJSONText(t, whole) {
			t.Errorf("%s was left to jsontext", value)
		}
		for size := range whole {
			agreeWithJSONText(t, whole[:size:size])
		}
		for range 20_000 {
			changed := slices.Clone(whole)
			for range 1 + random.IntN(2) {
				at, mark := random.IntN(len(value)), random.IntN(len(marks))
				changed = slices.Replace(changed, at, at+random.IntN(2), []byte(marks[mark:mark+random.IntN(2)])...)
			}
			agreeWithJSONText(t, changed)
		}
	}
	agreeWithJSONText(t, []byte("{\"a\":"+strings.Repeat("[", 70)+strings.Repeat("]", 71)+padding))
}

func FuzzSkipValid(f *testing.F) {
	for _, value := range validValues {
		f.Add([]byte(value + strings.Repeat(" ", 2*wordBytes)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { agreeWithJSONText(t, data) })
}
