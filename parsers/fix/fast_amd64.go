package fix

import "golang.org/x/sys/cpu"

//go:noescape
func lookUpBMI(tokens *token, count int, marks *uint32, data *byte, cache *tagCache) int

func lookUpTags(tokens []token, marks []uint32, data []byte, cache *tagCache) int {
	// Marks ascend, so none is too near the end if the last is not.
	if n := len(tokens); n > 0 && cpu.X86.HasBMI1 && int(marks[n])+8 <= len(data) {
		return lookUpBMI(&tokens[0], n, &marks[0], &data[0], cache)
	}
	return lookUpPortable(tokens, marks, data, cache)
}
