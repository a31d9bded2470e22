package kube

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/streaming/pkg/httpstream/spdy"
)

// A watchedConn tells when this side has closed it.
type watchedConn struct {
	net.Conn
	closed chan struct{}
}

func (c watchedConn) Close() error {
	close(c.closed)
	return c.Conn.Close()
}

// synctest also fails the test if a goroutine is left.
func TestATunnelThatFailedLeavesNothingBehind(t *testing.T) {
	for name, peer := range map[string]func(net.Conn){
		"the server has hung up":   func(conn net.Conn) { conn.Close() },
		"the server never answers": func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ours, theirs := net.Pipe()
				conn := watchedConn{ours, make(chan struct{})}
				connection, err := spdy.NewClientConnection(conn)
				if err != nil {
					t.Fatal(err)
				}
				go peer(theirs)
				synctest.Wait()

				tunnel := &Tunnel{connection: connection}
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				if _, err := tunnel.Dial(ctx, 8080); err == nil {
					t.Error("it dialled")
				}
				tunnel.Close()
				select {
				case <-conn.closed:
				case <-time.After(time.Hour):
					t.Error("the connection is still open")
				}
			})
		})
	}
}
