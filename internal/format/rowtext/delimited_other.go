//go:build !amd64

package rowtext

import "github.com/rowchute/rowchute/udx"

const hasVector = false

func writeRows(*delimited, *byte, int, *byte, []udx.Cell, int, []udx.Row) (done, size int) {
	return 0, 0
}
