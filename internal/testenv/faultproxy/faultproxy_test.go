package faultproxy

import (
	"io"
	"net"
	"testing"
)

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		fault          Fault
		server, client string
	}{
		"after bytes":        {Fault{AfterBytes: 6}, "one tw", "one "},
		"before a match":     {Fault{Match: "e tw"}, "one ", "one "},
		"after a match":      {Fault{Match: "two", Deliver: true}, "one two ", "one "},
		"the server's reply": {Fault{FromServer: true, AfterBytes: 5}, "one two ", "one t"},
	} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			received := make(chan []byte)
			go func() {
				conn, _ := listener.Accept()
				defer conn.Close()
				data, _ := io.ReadAll(io.TeeReader(conn, conn))
				received <- data
			}()
			proxy := New(t, listener.Addr().String())
			struck := proxy.Set(c.fault)
			conn, err := net.Dial("tcp", proxy.Address)
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			var echoed []byte
			for _, word := range []string{"one ", "two "} {
				if _, err := io.WriteString(conn, word); err != nil {
					t.Fatal(err)
				}
				reply, _ := io.ReadAll(io.LimitReader(conn, int64(len(word))))
				echoed = append(echoed, reply...)
			}
			<-struck
			conn.Close()
			if got := <-received; string(got) != c.server || string(echoed) != c.client {
				t.Errorf("the server got %q and the client %q, want %q and %q", got, echoed, c.server, c.client)
			}
		})
	}
}
