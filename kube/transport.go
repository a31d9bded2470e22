package kube

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rolltop/rolltop/model"
)

// SilenceLimit is how long a server that has been asked something may say nothing at all.
const SilenceLimit = 5 * time.Second

const pingPath = "/version"

// ErrSilent says that the server has sent nothing for SilenceLimit.
var ErrSilent = errors.New("no answer")

// A transport lies under every request. It knows when the server was last heard, and what its clock says.
type transport struct {
	next     http.RoundTripper
	readOnly bool
	// heard is in wall time, which unlike the monotonic clock goes on while a laptop sleeps.
	heard  atomic.Int64
	offset atomic.Int64
	// admitted says that a reply has been something other than a refusal of the credentials.
	admitted atomic.Bool
}

func (w *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	rehearsed := request.Method == http.MethodPatch && request.URL.Query().Get("dryRun") == "All"
	if w.readOnly && request.Method != http.MethodGet && !rehearsed {
		return nil, model.ErrReadOnly
	}
	// The limit starts here, below the credential plugin, so the time that a person takes to log in does not count.
	answered := make(chan struct{})
	defer close(answered)
	if hangUp, ok := request.Context().Value(hangUpKey{}).(context.CancelCauseFunc); ok {
		go w.hangUpIfSilent(answered, hangUp)
	}
	sent := time.Now()
	response, err := w.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	slog.Info("request", "method", request.Method, "path", request.URL.RequestURI(),
		"status", response.StatusCode, "took", time.Since(sent))
	w.setClock(response.Header.Get("Date"), sent)
	w.hear()
	if response.StatusCode != http.StatusUnauthorized {
		w.admitted.Store(true)
	}
	response.Body = &heardBody{response.Body, w}
	return response, nil
}

type hangUpKey struct{}

// hangUpIfSilent spares a request that merely queues behind a long download on a slow link.
func (w *transport) hangUpIfSilent(answered <-chan struct{}, hangUp context.CancelCauseFunc) {
	for wait := SilenceLimit; wait > 0; wait = SilenceLimit - w.silence() {
		select {
		case <-answered:
			return
		case <-time.After(wait):
		}
	}
	hangUp(ErrSilent)
}

func (w *transport) hear() { w.heard.Store(time.Now().UnixNano()) }

func (w *transport) everHeard() bool { return w.heard.Load() != 0 }

func (w *transport) silence() time.Duration {
	return time.Duration(time.Now().UnixNano() - w.heard.Load())
}

// setClock moves the estimate only when a reply proves it wrong. The header has whole seconds, and was written
// at some moment between sending and now.
func (w *transport) setClock(header string, sent time.Time) {
	date, err := http.ParseTime(header)
	if err != nil {
		return
	}
	least, most := time.Until(date), date.Add(time.Second).Sub(sent)
	if offset := time.Duration(w.offset.Load()); offset < least || offset > most {
		w.offset.Store(int64(least + min(most-least, time.Second)/2))
	}
}

// now is the API server's time.
func (w *transport) now() time.Time { return time.Now().Add(time.Duration(w.offset.Load())).Round(0) }

type heardBody struct {
	io.ReadCloser
	transport *transport
}

func (b *heardBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.transport.hear()
	}
	return n, err
}
