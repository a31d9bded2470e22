package compare

import (
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// counters turn the totals in a pod's metrics into counts by slot.
type counters struct {
	stream
	last requests.Scrape
	// erratic says that a total has fallen with no restart. Several processes then answer in turn, each with its own.
	erratic bool
}

// AddScrape takes in a pod's metrics.
func (h *History) AddScrape(source Source, port int32, scrape requests.Scrape) {
	p := h.touch(source.Revision).pod(source.PodUID)
	if p.counters[port] == nil {
		p.counters[port] = &counters{stream: stream{slots: map[int64]slot{}}}
	}
	c := p.counters[port]
	if !scrape.Time.After(c.last.Time) {
		return
	}
	gained := slot{requests: map[requests.Key]requests.Counts{}}
	from, start := c.last.Time, scrape.Time.Add(-time.Second)
	if !scrape.Started.Equal(c.last.Started) || from.IsZero() {
		// It has all since the pod started, and is filed as far back as is still judged.
		c.last, from, gained.sinceStart = requests.Scrape{}, scrape.Started, true
		start = later(scrape.Started, scrape.Time.Add(-recently/2))
	}
	for route, total := range scrape.Routes {
		counts, ok := total.Since(c.last.Routes[route])
		gained.requests[requests.Key{Route: route}], c.erratic = counts, c.erratic || !ok
	}
	at := start.Truncate(logs.SlotLength).Unix()
	for key, counts := range c.slots[at].requests {
		gained.requests[key] = gained.requests[key].Plus(counts)
	}
	gained.covered, gained.sinceStart = c.slots[at].covered+scrape.Time.Sub(from), gained.sinceStart || c.slots[at].sinceStart
	c.slots[at], c.last, c.until = gained, scrape, scrape.Time
	c.dropOldSlots()
}

// scraped is nil unless the pod has metrics that can be relied on. Of its own and a sidecar's, it takes those with more routes.
func (p *pod) scraped() (best *stream) {
	most := 0
	for _, port := range slices.Sorted(maps.Keys(p.counters)) {
		if c := p.counters[port]; !c.erratic && len(c.last.Routes) > most {
			best, most = &c.stream, len(c.last.Routes)
		}
	}
	return best
}
