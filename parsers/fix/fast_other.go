//go:build !amd64

package fix

func lookUpTags(tokens []token, marks []uint32, data []byte, cache *tagCache) int {
	return lookUpPortable(tokens, marks, data, cache)
}
