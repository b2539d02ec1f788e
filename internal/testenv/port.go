package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// The kernel gives outgoing connections, and listeners on port 0, ports above this range.
const firstPort, portCount = 20000, 12000

// reservations stay open until the process ends.
var reservations struct {
	sync.Mutex
	sockets []net.PacketConn
}

// FreePort returns a loopback TCP port that stays free until the caller uses it, and
// while a server on it restarts.
//
// Test packages run side by side, so a port is reserved by binding the UDP port of
// the same number, which no other process can then do.
func FreePort() (int, error) {
	ctx, config := context.Background(), new(net.ListenConfig)
	for _, offset := range rand.Perm(portCount) {
		address := fmt.Sprint("127.0.0.1:", firstPort+offset)
		reservation, err := config.ListenPacket(ctx, "udp", address)
		if err != nil {
			continue
		}
		listener, err := config.Listen(ctx, "tcp", address)
		if err != nil {
			reservation.Close()
			continue
		}
		reservations.Lock()
		defer reservations.Unlock()
		reservations.sockets = append(reservations.sockets, reservation)
		return firstPort + offset, listener.Close()
	}
	return 0, errors.New("no loopback port is free")
}
