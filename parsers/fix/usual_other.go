//go:build !amd64

package fix

func (w *walk) placePlain(slots []slot)   { w.placePlainPortable(slots) }
func (w *walk) placeMembers(slots []slot) { w.placeMembersPortable(slots) }
