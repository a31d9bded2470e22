package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// An Event is a Kubernetes event, whichever of the two APIs wrote it.
type Event struct {
	UID, About types.UID
	Ref
	Container       string
	Warning         bool
	Reason, Message string
	Count           int32
	First, Last     time.Time
}

// NewEvent condenses an event.
func NewEvent(e *corev1.Event) *Event {
	about := e.InvolvedObject
	_, container, _ := strings.Cut(strings.TrimSuffix(about.FieldPath, "}"), "{")
	event := &Event{
		UID: e.UID, About: about.UID, Ref: Ref{Kind(about.Kind), e.Namespace, about.Name}, Container: container,
		Warning: e.Type == corev1.EventTypeWarning, Reason: e.Reason, Count: max(e.Count, 1),
		Message: strings.TrimPrefix(e.Message, "(combined from similar events): "),
		First:   firstSet(e.FirstTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time),
	}
	event.Last = Latest(e.LastTimestamp.Time, event.First)
	if e.Series != nil {
		event.Count, event.Last = e.Series.Count, Latest(e.Series.LastObservedTime.Time, event.Last)
	}
	return event
}

// A FoldedEvent stands for the same thing happening many times, to one object or several.
type FoldedEvent struct {
	Event
	Objects []string
}

// What differs between pods that suffer the same thing: ids, addresses and timings.
var incidental = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32,}|\d+\.\d+\.\d+\.\d+(:\d{5})?|[\d.]+m?s\b|-[b-z2-9]{5}\b`)

// FoldEvents merges repeats and puts the newest last.
func FoldEvents(events []*Event) []FoldedEvent {
	type likeness struct {
		kind            Kind
		reason, message string
	}
	var folded []FoldedEvent
	index := map[likeness]int{}
	for _, e := range slices.SortedFunc(slices.Values(events), compareEvents) {
		message := e.Message
		if e.Kind == PodKind || e.Kind == ReplicaSet {
			message = incidental.ReplaceAllString(strings.ReplaceAll(message, e.Name, ""), "")
		}
		like := likeness{e.Kind, e.Reason, message}
		i, known := index[like]
		if !known {
			index[like] = len(folded)
			folded = append(folded, FoldedEvent{*e, []string{e.Name}})
			continue
		}
		f := &folded[i]
		count, first := f.Count+e.Count, Earliest(f.First, e.First)
		f.Event = *e
		f.Count, f.First = count, first
		if !slices.Contains(f.Objects, e.Name) {
			f.Objects = append(f.Objects, e.Name)
		}
	}
	slices.SortStableFunc(folded, func(a, b FoldedEvent) int { return a.Last.Compare(b.Last) })
	return folded
}

func compareEvents(a, b *Event) int {
	return cmp.Or(a.Last.Compare(b.Last), a.First.Compare(b.First), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
}

func firstSet(times ...time.Time) time.Time {
	for _, t := range times {
		if !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}

// Latest returns the latest of some times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Earliest returns the earlier of two times, ignoring one that is not set.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// TellsOfFailedPod matches a DaemonSet's or StatefulSet's word that it has deleted a pod which had failed.
func TellsOfFailedPod(e *Event) bool {
	return e.Reason == "FailedDaemonPod" || e.Reason == "RecreatingFailedPod"
}

// LatestEvent returns the event that happened last, or nil if there is none.
func LatestEvent(events []*Event) (latest *Event) {
	for _, e := range events {
		if latest == nil || !e.Last.Before(latest.Last) {
			latest = e
		}
	}
	return latest
}

// FirstOccurrence returns when the first of some events first happened.
func FirstOccurrence(events []*Event) (earliest time.Time) {
	for _, e := range events {
		earliest = Earliest(earliest, e.First)
	}
	return earliest
}

// Occurrences counts some events with their repeats.
func Occurrences(events []*Event) (count int32) {
	for _, e := range events {
		count += e.Count
	}
	return count
}
