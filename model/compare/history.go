// Package compare sets the pods of a new revision against those of an old one: logs, restarts, CPU and memory.
package compare

import (
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/logs"
)

// Window is how much of each container's past is kept, counted back from when it was last seen.
const Window = 5 * time.Minute

// Bounds, so that a long watch does not grow.
const (
	keptRevisions = 4
	keptPods      = 8
	keptReadings  = 40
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
}

// A stream is a container's log.
type stream struct {
	slots    map[int64]slot
	examples map[kind]string
	until    time.Time
	partial  bool
}

type slot struct {
	// covered is how much of the slot's time was read.
	covered time.Duration
	counts  map[kind]int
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
	p := &pod{Pod: Pod{UID: uid}, streams: map[string]*stream{}, readings: map[string][]Reading{}}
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
	p := h.touch(source.Revision).pod(source.PodUID)
	if p.streams[source.Container] == nil {
		p.streams[source.Container] = &stream{slots: map[int64]slot{}, examples: map[kind]string{}}
	}
	s := p.streams[source.Container]
	s.partial, s.until = sample.Partial, later(s.until, sample.To)
	kinds := make([]kind, len(sample.Patterns))
	for i, pattern := range sample.Patterns {
		kinds[i] = kind{h.topics.of(pattern), pattern.Level, pattern.StatusClass}
		s.examples[kinds[i]] = pattern.Example
	}
	oldest := s.until.Add(-Window)
	first := later(sample.From, oldest).Truncate(logs.SlotLength)
	for start := first; start.Before(sample.To); start = start.Add(logs.SlotLength) {
		covered := earlier(start.Add(logs.SlotLength), sample.To).Sub(later(start, sample.From))
		if covered <= 0 || covered < s.slots[start.Unix()].covered {
			continue
		}
		counts := map[kind]int{}
		for i, pattern := range sample.Patterns {
			if count := pattern.Counts[start.Unix()]; count > 0 {
				counts[kinds[i]] += count
			}
		}
		// Lines do not leave a log, so a reading with fewer has lost some.
		if sum(counts, anyLine) >= sum(s.slots[start.Unix()].counts, anyLine) {
			s.slots[start.Unix()] = slot{covered, counts}
		}
	}
	maps.DeleteFunc(s.slots, func(start int64, _ slot) bool { return start < oldest.Unix() })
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

func (p *pod) sampled() bool { return len(p.streams)+len(p.readings) > 0 }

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
