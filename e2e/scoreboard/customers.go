package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// askedFor is how much of the customers' time before and after a release decides whether it was bad.
const askedFor = 35 * time.Second

// A visit is one request of a customer.
type visit struct {
	time   time.Time
	route  string
	status int
	took   time.Duration
}

func parseVisits(log string) (visits []visit) {
	for line := range strings.Lines(log) {
		var seconds float64
		var method, path string
		var status, milliseconds int
		if _, err := fmt.Sscan(line, &seconds, &method, &path, &status, &milliseconds); err == nil {
			visits = append(visits, visit{time.UnixMilli(int64(1000 * seconds)), method + " " + path, status, time.Duration(milliseconds) * time.Millisecond})
		}
	}
	return visits
}

func byRoute(visits []visit, end time.Time) map[string][]visit {
	routes := map[string][]visit{}
	for _, v := range visits {
		if v.time.Before(end) && end.Sub(v.time) <= askedFor {
			routes[v.route] = append(routes[v.route], v)
		}
	}
	return routes
}

func medianTime(visits []visit) time.Duration {
	var times []time.Duration
	for _, v := range visits {
		times = append(times, v.took)
	}
	return median(times)
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// harmIn says what the customers still suffer at the end, and when after the deploy they first did. A route is harmed
// if a tenth of its requests fail, or if its median is three times what it was and half a second more.
func harmIn(visits []visit, calm, deployed, end time.Time) (harm string, first time.Time) {
	before, after := byRoute(visits, calm), byRoute(visits, end)
	for _, route := range slices.Sorted(maps.Keys(after)) {
		usual := medianTime(before[route])
		tooSlow := max(3*usual, usual+500*time.Millisecond)
		failed := len(slices.DeleteFunc(slices.Clone(after[route]), func(v visit) bool { return v.status < 400 }))
		var found string
		switch {
		case failed >= 2 && 10*failed >= len(after[route]):
			found = fmt.Sprintf("%s: %d of %d failed", route, failed, len(after[route]))
		case medianTime(after[route]) >= tooSlow:
			found = fmt.Sprintf("%s: %s → %s", route, usual, medianTime(after[route]))
		default:
			continue
		}
		began := visits[slices.IndexFunc(visits, func(v visit) bool {
			return v.route == route && v.time.After(deployed) && (v.status >= 400 || v.took >= tooSlow)
		})].time
		if harm == "" || began.Before(first) {
			harm, first = found, began
		}
	}
	return harm, first
}
