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
		complement := len(members) < 8 && rapid.Bool().Draw(t, "complement")
		member := func(c byte) bool { return slices.Contains(members, c) != complement }
		marks := NewSet(member).Mark(Marks{1, 2, 3, 4, 5, 6}, data)
		want, count := len(data), 0
		for i := len(data); i >= 0; i-- {
			if i < len(data) && member(data[i]) {
				want, count = i, count+1
			}
			if got := marks.Count(0, len(data)) - marks.Count(0, i); got != count || marks.Count(i, len(data)) != count {
				t.Fatalf("the count from %d is %d or %d, want %d", i, got, marks.Count(i, len(data)), count)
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
