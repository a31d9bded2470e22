//go:build linux

package main

import (
	"net"
	"time"
)

// startSlowLink relays connections to a server, and holds every byte back for as long in each direction.
func startSlowLink(server string, delay time.Duration) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far := must(net.Dial("tcp", server))
			go relay(near, far, delay)
			go relay(far, near, delay)
		}
	}()
	return listener
}

func relay(from, to net.Conn, delay time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan packet, 1024)
	go func() {
		defer close(underWay)
		for {
			data := make([]byte, 32<<10)
			size, err := from.Read(data)
			if err != nil {
				return
			}
			underWay <- packet{data[:size], time.Now().Add(delay)}
		}
	}()
	defer to.Close()
	for p := range underWay {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // once that end has gone, so does the other
	}
}
