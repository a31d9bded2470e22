package kube

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
)

func TestAReadOnlyWireSendsNothingThatPersists(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	w := &transport{next: server.Client().Transport, readOnly: true}
	// A deletion with a body ignores the dryRun in its URL.
	for request, sent := range map[string]bool{"GET /": true, "PATCH /?dryRun=All": true, "PATCH /": false, "POST /": false, "DELETE /?dryRun=All": false} {
		method, path, _ := strings.Cut(request, " ")
		r, _ := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
		response, err := w.RoundTrip(r)
		if err == nil {
			response.Body.Close()
		}
		if errors.Is(err, model.ErrReadOnly) == sent {
			t.Errorf("%s: %v", request, err)
		}
	}
}

func TestTheClockFollowsTheServerAndOtherwiseStaysPut(t *testing.T) {
	for _, skew := range []time.Duration{0, 7 * time.Minute, -7 * time.Minute} {
		var w transport
		sent := time.Now()
		w.setClock(time.Now().Add(skew).UTC().Format(http.TimeFormat), sent)
		slack := time.Second + time.Since(sent)
		if got := time.Duration(w.offset.Load()); (got-skew).Abs() > slack || skew == 0 && got != 0 {
			t.Errorf("a skew of %s is taken for %s", skew, got)
		}
	}
}
