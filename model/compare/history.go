// Package compare sets the pods of a new revision against those of an old one: requests, logs, restarts, CPU and memory.
package compare

import (
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// Window is how much of each container's past is kept, counted back from when it was last seen.
const Window = 5 * time.Minute

// Bounds, so that a long watch does not grow.
const (
	keptRevisions = 4
	keptPods      = 24
	keptReadings  = 40
	keptEarlier   = 150
)

// A History is what has been sampled of one rollout's pods. It outlasts them.
type History struct {
	// revisions has the one that was last seen with pods at its end.
	revisions []*revision
	topics    topics
}

// A Revision is what the cluster says of one at present.
type Revision struct {
	Name           string
	Pods, Restarts int
	// Sampled are the few pods that stand for it.
	Sampled []Pod
}

// A Pod is one that is sampled.
type Pod struct {
	UID, Name string
	// Started is when it last started or turned ready. Left is when it was told to stop, or zero.
	Started, Left time.Time
	// MemoryLimits are in bytes, by container.
	MemoryLimits map[string]int64
}

// A Source is a container of a pod of a revision.
type Source struct{ Revision, PodUID, Container string }

// A Reading is a container's use of CPU and memory. Recordings hold these.
type Reading struct {
	Container string    `json:"container"`
	Time      time.Time `json:"time"`
	MilliCPU  int64     `json:"milliCPU"`
	Memory    int64     `json:"memory"`
}

type revision struct {
	name string
	// mostPods and restarts are the highest that were seen.
	mostPods, restarts int
	pods               []*pod
}

type pod struct {
	Pod
	// present says that it is one of those that are sampled now.
	present  bool
	streams  map[string]*stream
	readings map[string][]Reading
	// counters are by the port of the metrics.
	counters map[int32]*counters
}

// A stream is a container's log.
type stream struct {
	slots     map[int64]slot
	specimens map[kind]specimen
	until     time.Time
	partial   bool
	// logsRequests says that it has had an ordinary line about a request.
	logsRequests bool
}

// A specimen stands for a kind of line.
type specimen struct {
	example string
	trace   []string
	gravity gravity
}

type slot struct {
	// covered is how much of the slot's time was read.
	covered  time.Duration
	counts   map[kind]int
	requests map[requests.Key]requests.Counts
	// earlier says that it was read for the sake of a deploy, and so is kept beyond the Window.
	earlier bool
	// sinceStart says that it has all that a pod's metrics had counted when they were first read.
	sinceStart bool
}

// A kind is the lines that are counted together.
type kind struct {
	topic       topic
	level       logs.Level
	statusClass int
}

func (h *History) find(name string) *revision {
	for _, r := range h.revisions {
		if r.name == name {
			return r
		}
	}
	return nil
}

// touch returns a revision, and makes it the last to be dropped.
func (h *History) touch(name string) *revision {
	r := h.find(name)
	if r == nil {
		r = &revision{name: name}
	}
	others := slices.DeleteFunc(h.revisions, func(other *revision) bool { return other == r })
	h.revisions = append(others[max(0, len(others)+1-keptRevisions):], r)
	return r
}

func (r *revision) pod(uid string) *pod {
	for _, p := range r.pods {
		if p.UID == uid {
			return p
		}
	}
	gone := slices.IndexFunc(r.pods, func(p *pod) bool { return !p.present })
	if len(r.pods) >= keptPods && gone >= 0 {
		r.pods = slices.Delete(r.pods, gone, gone+1)
	}
	p := &pod{Pod: Pod{UID: uid, Name: uid}, streams: map[string]*stream{}, readings: map[string][]Reading{}, counters: map[int32]*counters{}}
	r.pods = append(r.pods, p)
	return p
}

// Observe notes the revisions that have pods now.
func (h *History) Observe(revisions []Revision) {
	for _, r := range h.revisions {
		for _, p := range r.pods {
			p.present = false
		}
	}
	for _, seen := range revisions {
		r := h.touch(seen.Name)
		r.mostPods, r.restarts = max(r.mostPods, seen.Pods), max(r.restarts, seen.Restarts)
		for _, sampled := range seen.Sampled {
			p := r.pod(sampled.UID)
			p.Pod, p.present = sampled, true
		}
	}
}

// AddSample takes in a stretch of a log. Stretches may overlap: of two readings of a slot, the fuller one counts.
func (h *History) AddSample(source Source, sample logs.Sample) {
	s := h.stream(source)
	s.partial, s.until = sample.Partial, later(s.until, sample.To)
	h.add(s, sample, false)
}

// AddEarlier takes in a stretch from around the time of a deploy.
func (h *History) AddEarlier(source Source, sample logs.Sample) {
	h.add(h.stream(source), sample, true)
}

func (h *History) stream(source Source) *stream {
	p := h.touch(source.Revision).pod(source.PodUID)
	if p.streams[source.Container] == nil {
		p.streams[source.Container] = &stream{slots: map[int64]slot{}, specimens: map[kind]specimen{}}
	}
	return p.streams[source.Container]
}

func (h *History) add(s *stream, sample logs.Sample, isEarlier bool) {
	kinds := make([]kind, len(sample.Patterns))
	for i, pattern := range sample.Patterns {
		kinds[i] = kind{h.topics.of(pattern), pattern.Level, pattern.StatusClass}
		s.logsRequests = s.logsRequests || isRequest(kinds[i]) && !pattern.Level.Troubled()
		if known := s.specimens[kinds[i]]; known.trace == nil || pattern.Trace != nil {
			seen := specimen{example: pattern.Example, trace: pattern.Trace, gravity: ordinary}
			if isError(kinds[i]) {
				seen.gravity = gravityOf(seen)
			}
			s.specimens[kinds[i]] = seen
		}
	}
	first := later(sample.From, sample.To.Add(-Window)).Truncate(logs.SlotLength)
	for start := first; start.Before(sample.To); start = start.Add(logs.SlotLength) {
		known, read := s.slots[start.Unix()], slotOf(sample, kinds, start)
		// Lines do not leave a log, so a reading with fewer has lost some.
		if read.covered > 0 && read.covered >= known.covered && sum(read.counts, anyLine) >= sum(known.counts, anyLine) {
			read.earlier = known.earlier
			known = read
		}
		if known.earlier = known.earlier || isEarlier; known.covered > 0 {
			s.slots[start.Unix()] = known
		}
	}
	s.dropOldSlots()
}

func slotOf(sample logs.Sample, kinds []kind, start time.Time) slot {
	read := slot{
		covered: earlier(start.Add(logs.SlotLength), sample.To).Sub(later(start, sample.From)),
		counts:  map[kind]int{}, requests: map[requests.Key]requests.Counts{},
	}
	for i, pattern := range sample.Patterns {
		if count := pattern.Counts[start.Unix()]; count > 0 {
			read.counts[kinds[i]] += count
		}
	}
	for _, series := range sample.Requests {
		if counts, ok := series.Slots[start.Unix()]; ok {
			read.requests[series.Key] = counts
		}
	}
	return read
}

func (s *stream) dropOldSlots() {
	oldest, spared := s.until.Add(-Window).Unix(), 0
	for _, start := range slices.Backward(slices.Sorted(maps.Keys(s.slots))) {
		switch {
		case start >= oldest:
		case s.slots[start].earlier && spared < keptEarlier:
			spared++
		default:
			delete(s.slots, start)
		}
	}
}

// AddReading takes in a container's usage, unless it has that reading already.
func (h *History) AddReading(source Source, reading Reading) {
	p := h.touch(source.Revision).pod(source.PodUID)
	readings := p.readings[source.Container]
	if len(readings) == 0 || reading.Time.After(readings[len(readings)-1].Time) {
		p.readings[source.Container] = append(readings[max(0, len(readings)+1-keptReadings):], reading)
	}
}

// Has reports whether anything has been sampled of a revision.
func (h *History) Has(name string) bool {
	r := h.find(name)
	return r != nil && slices.ContainsFunc(r.pods, (*pod).sampled)
}

// HasGonePods reports whether pods of a revision were sampled that are no longer there.
func (h *History) HasGonePods(name string) bool {
	r := h.find(name)
	return r != nil && slices.ContainsFunc(r.pods, func(p *pod) bool { return p.sampled() && !p.present })
}

func (p *pod) sampled() bool { return len(p.streams)+len(p.readings)+len(p.counters) > 0 }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
