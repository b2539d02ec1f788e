//go:build !linux

package tail

import "golang.org/x/sys/unix"

func birth(stat *unix.Stat_t, _ int, _ string) int64 { return stat.Btim.Nano() }
