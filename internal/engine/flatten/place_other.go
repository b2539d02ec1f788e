//go:build !amd64

package flatten

import "github.com/rowchute/rowchute/udx"

func placePlain(j *joiner, cells []udx.Cell) (used int) { return j.placePlainPortable(cells) }

func placeListed(j *joiner, data []byte, cells []udx.Cell) (used int, slots uint32) {
	return j.placeListedPortable(data, cells)
}
