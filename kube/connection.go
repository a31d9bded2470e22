package kube

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
)

// A firstConnection holds requests back while the very first one connects. A session starts a dozen at once, and each
// would make a TLS handshake of its own, only for HTTP/2 to drop all the connections but one.
type firstConnection struct {
	next  http.RoundTripper
	begun atomic.Bool
	tried chan struct{}
}

func (c *firstConnection) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if c.begun.CompareAndSwap(false, true) {
		letOthersGo := sync.OnceFunc(func() { close(c.tried) })
		defer letOthersGo()
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { letOthersGo() }}
		return c.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	}
	select {
	case <-c.tried:
	case <-ctx.Done(): // the next transport says so, and closes the body
	}
	return c.next.RoundTrip(request)
}
