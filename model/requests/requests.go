// Package requests counts requests by route, in one shape for access logs and for metrics.
package requests

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Counts are what became of some requests. Recordings hold these.
type Counts struct {
	Total int `json:"total"`
	// Failed got a 5xx. Unavailable are those of them that got 503, as a server answers while it is not ready.
	Failed      int `json:"failed,omitempty"`
	Unavailable int `json:"unavailable,omitempty"`
	// Refused got a 4xx.
	Refused int `json:"refused,omitempty"`
	// Unanswered got nothing before their client gave up waiting, which proxies log as 499.
	Unanswered int `json:"unanswered,omitempty"`
	// Redirected were sent elsewhere.
	Redirected int `json:"redirected,omitempty"`
	// Took has those whose duration is known, the fastest first.
	Took []Bucket `json:"took,omitempty"`
}

// A Bucket counts the requests that took between two numbers of milliseconds.
type Bucket struct {
	From  int `json:"from"`
	To    int `json:"to"`
	Count int `json:"count"`
}

// NoBound ends the bucket of the slowest requests.
const NoBound = math.MaxInt32

// clientLeft is the status that nginx logs for a request whose client gave up waiting.
const clientLeft = 499

// Status reads an HTTP status, and is zero if that is none. Envoy writes 0 and the flag DC where other proxies write 499.
func Status(written, envoyFlags string) int {
	if written == "0" && slices.Contains(strings.Split(envoyFlags, ","), "DC") {
		return clientLeft
	}
	status, err := strconv.Atoi(written)
	if err != nil || status < 100 || status > 599 {
		return 0
	}
	return status
}

// WithStatus counts requests that all got one HTTP status.
func WithStatus(status, count int) Counts {
	counts := Counts{Total: count}
	switch {
	case status == 503:
		counts.Failed, counts.Unavailable = count, count
	case status >= 500:
		counts.Failed = count
	case status == clientLeft:
		counts.Unanswered = count
	case status >= 400:
		counts.Refused = count
	case status >= 300 && status != 304: // which only says that the client's copy is current
		counts.Redirected = count
	}
	return counts
}

// BucketOf puts one request into one of a few buckets, each about 1.4 times as wide as the one before.
func BucketOf(took time.Duration) Bucket {
	bucket := Bucket{To: 1, Count: 1}
	for milliseconds := min(took, time.Hour).Milliseconds(); int64(bucket.To) <= milliseconds; {
		bucket.From, bucket.To = bucket.To, int(math.Ceil(float64(bucket.To)*1.4))
	}
	return bucket
}

// Plus adds two counts, and changes neither.
func (c Counts) Plus(other Counts) Counts { return c.add(other, 1) }

// Since returns what a counter has gained. ok is false if it has fallen, so that the two are not of one process.
func (c Counts) Since(earlier Counts) (gained Counts, ok bool) {
	gained = c.add(earlier, -1)
	gained.Took = slices.DeleteFunc(slices.Clone(gained.Took), func(b Bucket) bool { return b.Count <= 0 })
	return gained, min(gained.Total, gained.Failed, gained.Refused, gained.Unanswered, gained.Redirected) >= 0
}

func (c Counts) add(other Counts, sign int) Counts {
	c.Total, c.Failed = c.Total+sign*other.Total, c.Failed+sign*other.Failed
	c.Unavailable, c.Refused = c.Unavailable+sign*other.Unavailable, c.Refused+sign*other.Refused
	c.Unanswered, c.Redirected = c.Unanswered+sign*other.Unanswered, c.Redirected+sign*other.Redirected
	if len(other.Took) > 0 {
		c.Took = slices.Clone(c.Took)
	}
	for _, bucket := range other.Took {
		i, found := slices.BinarySearchFunc(c.Took, bucket, func(a, b Bucket) int { return cmp.Or(a.To-b.To, a.From-b.From) })
		if !found {
			c.Took = slices.Insert(c.Took, i, Bucket{From: bucket.From, To: bucket.To})
		}
		c.Took[i].Count += sign * bucket.Count
	}
	return c
}

// SlowerThan counts the requests that surely took at least so long. With zero, it counts all that were timed.
func (c Counts) SlowerThan(limit time.Duration) (count int) {
	for _, bucket := range c.Took {
		if int64(bucket.From) >= limit.Milliseconds() {
			count += bucket.Count
		}
	}
	return count
}

// Quantile returns the bounds of the time within which a share of the timed requests were answered.
func (c Counts) Quantile(share float64) (atLeast, atMost time.Duration) {
	left := share * float64(c.SlowerThan(0))
	for _, bucket := range c.Took {
		if left -= float64(bucket.Count); left <= 0 {
			return time.Duration(bucket.From) * time.Millisecond, time.Duration(bucket.To) * time.Millisecond
		}
	}
	return 0, 0
}

// About is one figure for a quantile, to show. It is zero if no request was timed.
func (c Counts) About(share float64) time.Duration {
	atLeast, atMost := c.Quantile(share)
	if atMost == NoBound*time.Millisecond {
		return atLeast
	}
	return (atLeast + atMost) / 2
}

// FailedShare is zero if there are no requests.
func (c Counts) FailedShare() float64 { return float64(c.Failed) / float64(max(c.Total, 1)) }

// A Key is what is alike in the requests that are counted together. Recordings hold these.
type Key struct {
	Route Route `json:"route,omitempty"`
	// Upstream is the host, address or cluster that they were sent on to, if a log names one.
	Upstream string `json:"upstream,omitempty"`
	// Outgoing says that the pod made them, and did not serve them.
	Outgoing bool `json:"outgoing,omitempty"`
}

// A Series is a key's counts, by the Unix time at which a slot of time starts. Recordings hold these.
type Series struct {
	Key
	Slots map[int64]Counts `json:"slots"`
}

// A Scrape is what a pod's metrics had counted by some moment. Recordings hold these.
type Scrape struct {
	Time time.Time `json:"time"`
	// Started is when the pod's containers last started, and the counters with them.
	Started time.Time        `json:"started"`
	Routes  map[Route]Counts `json:"routes,omitempty"`
}

// Sum adds up the routes.
func (s Scrape) Sum() (sum Counts) {
	for _, counts := range s.Routes {
		sum = sum.Plus(counts)
	}
	return sum
}
