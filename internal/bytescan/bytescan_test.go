package bytescan

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNextFindsExactlyTheMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members := rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "members")
		data := rapid.SliceOfN(rapid.Byte(), rapid.IntRange(0, 300).Draw(t, "size"), 300).Draw(t, "data")
		marks := Of(members...).Mark(Marks{1, 2, 3}, data)
		want := len(data)
		for i := len(data); i >= 0; i-- {
			if i < len(data) && slices.Contains(members, data[i]) {
				want = i
			}
			if got := marks.Next(i); got != want {
				t.Fatalf("Next(%d) = %d, want %d", i, got, want)
			}
			end := min(i+70, len(data))
			if got := min(marks.Within(i, end), end); got != min(want, end) {
				t.Fatalf("Within(%d, %d) = %d, want %d", i, end, got, min(want, end))
			}
		}
	})
}
