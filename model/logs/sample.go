package logs

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/requests"
)

// SlotLength is the step of time in which lines are counted. Recordings depend on it.
const SlotLength = 5 * time.Second

// Bounds on a sample. The lines of further patterns are counted, without their text.
const (
	maxPatterns = 30
	maxTraces   = 3
)

// A Line is a line of a log, with the time at which the node took it.
type Line struct {
	Time time.Time
	Text string
}

// A Sample is a stretch of one container's log, as counts. All its text is masked.
type Sample struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Partial says that the container logs more than was read.
	Partial  bool      `json:"partial,omitempty"`
	Patterns []Pattern `json:"patterns,omitempty"`
	// Requests has the lines that tell of one again, by route.
	Requests []requests.Series `json:"requests,omitempty"`
}

// A Pattern is the lines of a sample that say the same.
type Pattern struct {
	Level Level `json:"level"`
	// StatusClass is the first digit of the HTTP status, or zero.
	StatusClass int `json:"statusClass,omitempty"`
	// Example is one of the messages. It is empty for the lines beyond the bound on patterns.
	Example string `json:"example,omitempty"`
	// Trace is one whole stack trace of theirs. Only the most frequent errors keep one.
	Trace []string `json:"trace,omitempty"`
	// Counts are by the Unix time at which a slot starts.
	Counts map[int64]int `json:"counts"`
}

// NewSample counts the lines that a container logged between two times.
func NewSample(lines []Line, from, to time.Time) Sample {
	type key struct {
		level       Level
		statusClass int
		template    string
	}
	type group struct {
		key
		first  *Event
		total  int
		counts map[int64]int
	}
	var groups []*group
	byKey := map[key]*group{}
	events := slices.DeleteFunc(Events(lines), func(event Event) bool {
		at := event.Lines[0].Time
		return at.Before(from) || at.After(to) || event.Message == "" && event.reason == ""
	})
	for i := range events {
		event := &events[i]
		k := key{event.Level, event.Status / 100, Template(event.Message + event.reason)}
		if byKey[k] == nil {
			byKey[k] = &group{key: k, first: event, counts: map[int64]int{}}
			groups = append(groups, byKey[k])
		}
		byKey[k].total++
		byKey[k].counts[event.slot()]++
	}

	gravity := map[Level]int{Error: 2, Warning: 1}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(gravity[b.level]-gravity[a.level], b.total-a.total)
	})
	sample := Sample{From: from, To: to, Requests: countRequests(events)}
	unnamed := map[key]map[int64]int{}
	for i, g := range groups {
		pattern := Pattern{Level: g.level, StatusClass: g.statusClass, Counts: g.counts}
		rest := key{level: g.level, statusClass: g.statusClass}
		switch {
		case i < maxTraces:
			pattern.Example, pattern.Trace = g.first.example(), g.first.wholeTrace()
		case i < maxPatterns:
			pattern.Example = g.first.example()
		case unnamed[rest] == nil:
			unnamed[rest] = g.counts
		default:
			for slot, count := range g.counts {
				unnamed[rest][slot] += count
			}
			continue
		}
		if !g.level.Troubled() && g.statusClass != 5 {
			pattern.Example = Template(pattern.Example) // ordinary lines are about people, and none needs quoting
		}
		sample.Patterns = append(sample.Patterns, pattern)
	}
	return sample
}

func (e *Event) slot() int64 { return e.Lines[0].Time.Truncate(SlotLength).Unix() }

// countRequests keeps the keys that have the most requests, after widening the routes if there are too many.
func countRequests(events []Event) (all []requests.Series) {
	var served []*Event
	var keys []requests.Key
	for i := range events {
		if event := &events[i]; event.Status != 0 {
			served, keys = append(served, event), append(keys, event.key(event.Lines[0].Text))
		}
	}
	foldRare(keys, func(k requests.Key) requests.Key { k.Route = k.Route.Wider(); return k })
	foldRare(keys, func(k requests.Key) requests.Key { return requests.Key{Outgoing: k.Outgoing} })
	for i, event := range served {
		at := slices.IndexFunc(all, func(s requests.Series) bool { return s.Key == keys[i] })
		if at < 0 {
			at, all = len(all), append(all, requests.Series{Key: keys[i], Slots: map[int64]requests.Counts{}})
		}
		all[at].Slots[event.slot()] = all[at].Slots[event.slot()].Plus(event.counts())
	}
	return all
}

// foldRare replaces all but the most frequent keys, if there are too many.
func foldRare(keys []requests.Key, fold func(requests.Key) requests.Key) {
	totals := map[requests.Key]int{}
	for _, key := range keys {
		totals[key]++
	}
	if len(totals) <= requests.MostRoutes {
		return
	}
	counts := slices.Sorted(maps.Values(totals))
	mostOfTheRare := counts[len(counts)-requests.MostRoutes-1]
	for i, key := range keys {
		if totals[key] <= mostOfTheRare && key.Route != requests.Probe {
			keys[i] = fold(key)
		}
	}
}

// HasFailures reports whether the sample has an error or a 5xx.
func (s Sample) HasFailures() bool {
	return slices.ContainsFunc(s.Patterns, func(p Pattern) bool { return p.Level == Error || p.StatusClass == 5 })
}
