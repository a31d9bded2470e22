//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// A relay stands between rolltop and the real API server, to note its requests and to put faults in their way.
type relay struct {
	server     *httptest.Server
	forward    *httputil.ReverseProxy
	kubeconfig string

	mu        sync.Mutex
	requests  []string
	writes    []string
	interfere interference
}

// An interference reports whether it has answered the request itself.
type interference func(http.ResponseWriter, *http.Request) bool

func newRelay(t *testing.T) *relay {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	upstream, _ := url.Parse(config.Host)
	r := &relay{forward: &httputil.ReverseProxy{FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(p *httputil.ProxyRequest) {
		p.SetURL(upstream)
		p.Out.Header.Del("Authorization")
	}}}
	if r.forward.Transport, err = rest.TransportFor(config); err != nil {
		t.Fatal(err)
	}
	r.server = httptest.NewUnstartedServer(r)
	r.server.EnableHTTP2, r.server.Config.ErrorLog = true, r.forward.ErrorLog
	r.server.StartTLS()
	t.Cleanup(func() {
		r.server.CloseClientConnections()
		r.server.Close()
	})
	r.kubeconfig = r.configFor(t, "{token: unused}")
	return r
}

func (r *relay) configFor(t *testing.T, user string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "kubeconfig"), fmt.Sprintf(`
current-context: relayed
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: u, user: %s}]
contexts: [{name: relayed, context: {cluster: c, user: u}}]`, r.server.URL, user))
}

func persists(request *http.Request) bool {
	return request.Method != http.MethodGet && request.URL.Query().Get("dryRun") == ""
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.RequestURI())
	if persists(request) {
		r.writes = append(r.writes, request.Method+" "+request.URL.Path)
	}
	interfere := r.interfere
	r.mu.Unlock()
	if interfere == nil || !interfere(w, request) {
		r.forward.ServeHTTP(w, request)
	}
}

func (r *relay) set(interfere interference) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interfere = interfere
}

func (r *relay) seen() (requests, writes []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests), slices.Clone(r.writes)
}

func (r *relay) count(pattern string) int {
	requests, _ := r.seen()
	return len(slices.DeleteFunc(requests, func(request string) bool { return !matches(pattern, request) }))
}

func refuse(w http.ResponseWriter, code int, reason string) bool {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": %d, "reason": %q, "message": %[2]q}`, code, reason)
	return true
}
