package fix

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTagsAreLookedUpAsThePortableLoopDoes(t *testing.T) {
	cache := new(tagCache)
	for number := 1; number < 1000; number++ {
		cache.add('|', number, tagIndex(number+7))
	}
	rapid.Check(t, func(t *rapid.T) {
		var data []byte
		var marks []uint32
		for _, number := range rapid.SliceOfN(rapid.IntRange(1, 1010), 1, 30).Draw(t, "tags") {
			marks = append(marks, uint32(len(data)))
			data = fmt.Appendf(data, "|%d%s", number, rapid.StringMatching(`=[=a-c<>é]{0,12}|=1|=2|[0-9]{0,9}`).Draw(t, "rest"))
		}
		marks = append(marks, uint32(len(data)))
		data = append(data, "|10=000|\n"[:rapid.IntRange(0, 9).Draw(t, "after")]...)
		got, want := make([]token, len(marks)-1), make([]token, len(marks)-1)
		got, want = got[:lookUpTags(got, marks, data, cache)], want[:lookUpPortable(want, marks, data, cache)]
		if !slices.Equal(got, want) {
			t.Fatalf("%q gives %v, want %v", data, got, want)
		}
	})
}
