// Package scrape reads the requests that a pod's own metrics have counted, through a port-forward.
package scrape

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

const (
	mostBytes = 4 << 20
	// patience is short, since a verdict waits for the first answer.
	patience = 3 * time.Second
)

// A Scraper reads one endpoint of one pod again and again, over one connection.
type Scraper struct {
	Client *kube.Client
	Need   model.Need
	// Mask hides credentials in the routes, which are text from the cluster.
	Mask func(namespace string, lines []string) []string

	tunnel  *kube.Tunnel
	hasRead bool
}

// Read gives the next answer. The first totals are since the pod's start, so if they have failures, it reads twice to
// show whether those go on.
func (s *Scraper) Read(ctx context.Context) model.Answer {
	first, err := s.scrape(ctx)
	if err != nil {
		s.Close()
		return kube.AnswerFor(err)
	}
	answer := model.Answer{Status: model.Present, Scrapes: []requests.Scrape{first}}
	if sum := first.Sum(); !s.hasRead && sum.Failed >= 3 && sum.FailedShare() >= 0.05 {
		kube.Sleep(ctx, logs.SlotLength)
		if second, err := s.scrape(ctx); err == nil {
			answer.Scrapes = append(answer.Scrapes, second)
		}
	}
	s.hasRead = true
	return answer
}

// Close ends the port-forward. A later Read opens another.
func (s *Scraper) Close() {
	if s.tunnel != nil {
		s.tunnel.Close()
		s.tunnel = nil
	}
}

func (s *Scraper) scrape(ctx context.Context) (scrape requests.Scrape, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.tunnel == nil {
		if s.tunnel, err = s.Client.Forward(ctx, s.Need.Ref); err != nil {
			return scrape, err
		}
	}
	page, err := get(ctx, s.tunnel, s.Need.Endpoint)
	if err != nil {
		return scrape, err
	}
	routes, err := Parse(bytes.NewReader(page), func(label string) string { return s.Mask(s.Need.Namespace, []string{label})[0] })
	return requests.Scrape{Time: s.Client.Now(), Started: s.Need.Started, Routes: routes}, err
}

// get follows no redirect, so that nothing but the declared path is ever asked for.
func get(ctx context.Context, tunnel *kube.Tunnel, endpoint model.Endpoint) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("http://localhost:%d%s", endpoint.Port, endpoint.Path), nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header = http.Header{"Accept": {"text/plain;version=0.0.4"}, "User-Agent": {requests.ScraperAgent}}
	stream, err := tunnel.Dial(ctx, endpoint.Port)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if err := request.Write(stream); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(stream, 2*mostBytes)), request)
	if err != nil {
		return nil, fmt.Errorf("port %d gave no answer: %w", endpoint.Port, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d", endpoint.Path, response.StatusCode)
	}
	page, err := io.ReadAll(io.LimitReader(response.Body, mostBytes+1))
	if len(page) > mostBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", endpoint.Path, mostBytes>>20)
	}
	return page, err
}
