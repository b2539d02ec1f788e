//go:build !amd64

package infer

import "github.com/rowchute/rowchute/udx"

func skipUsual(cells []udx.Cell, data []byte, tallies []tally, known *patterns) int {
	return skipPortable(cells, data, tallies, known)
}
