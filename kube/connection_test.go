package kube

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
)

func TestRequestsThatStartTogetherShareOneHandshake(t *testing.T) {
	const requests = 12
	var connections atomic.Int32
	var arrived, asking sync.WaitGroup
	arrived.Add(requests)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived.Done()
		arrived.Wait() // none may wait for another's reply
	}))
	server.EnableHTTP2 = true
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	config := &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
	client, err := NewClient(&Config{REST: config}, "test", true)
	if err != nil {
		t.Fatal(err)
	}
	for range requests {
		asking.Go(func() {
			if err := client.Ping(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	asking.Wait()
	if made := connections.Load(); made != 1 {
		t.Errorf("%d connections", made)
	}
}
