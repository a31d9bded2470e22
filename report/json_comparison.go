package report

import (
	"cmp"
	"math"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/requests"
)

// These types are a promise to scripts, as those of json.go are.

type jsonComparison struct {
	Logs           model.Status  `json:"logs"`    // `reading` until each has been read once, and `absent` if no pod is ready
	Metrics        model.Status  `json:"metrics"` // the same; `absent` if no pod declares any
	RequestsSeenIn *jsonWitness  `json:"requestsSeenIn,omitempty"`
	Old            *jsonSide     `json:"old,omitempty"`
	New            *jsonSide     `json:"new"`
	Failure        *jsonFailure  `json:"failure,omitempty"`
	Climb          *jsonClimb    `json:"memoryClimb,omitempty"`
	Routes         []jsonRoute   `json:"routes"`
	Patterns       []jsonPattern `json:"patterns"`
}

// A jsonSide leaves out what was not measured, so that unseen never reads as zero.
type jsonSide struct {
	Revision         int64         `json:"revision,omitempty"`
	Name             safe          `json:"name"`
	SampledPods      int           `json:"sampledPods"`
	Until            time.Time     `json:"until,omitzero"`      // when its last pod was seen
	Estimated        bool          `json:"estimated,omitempty"` // it logs more than is read
	Restarts         int           `json:"restarts"`
	LinesPerMinute   *float64      `json:"linesPerMinute,omitempty"` // for each pod, as are the errors, memory and CPU
	ErrorsPerMinute  *float64      `json:"errorsPerMinute,omitempty"`
	ServerErrorShare *float64      `json:"share5xx,omitempty"`
	ClientErrorShare *float64      `json:"share4xx,omitempty"`
	Requests         *jsonRequests `json:"requests,omitempty"`
	MemoryBytes      *float64      `json:"memoryBytes,omitempty"`
	MilliCPU         *float64      `json:"milliCPU,omitempty"`
}

type jsonFailure struct {
	Signal  compare.Signal `json:"signal"`
	Strong  bool           `json:"strong"`          // it is proof, and not only a suspicion
	Doubt   compare.Doubt  `json:"doubt,omitempty"` // [why it is not](checks.md#requests-and-errors)
	Pods    []safe         `json:"pods"`
	Example safe           `json:"example,omitempty"`
	Since   time.Time      `json:"since"`
	Blame   compare.Blame  `json:"blame"`
	Route   safe           `json:"route,omitempty"` // `*` for all of them together
	Trace   []safe         `json:"trace,omitempty"`
}

type jsonWitness struct {
	Source string `json:"source"`           // `logs` or `metrics`
	Caller safe   `json:"caller,omitempty"` // the workload whose logs they are, if it is another
}

type jsonRequests struct {
	Total      int     `json:"total"`
	Failed     int     `json:"failed"`     // 5xx
	Refused    int     `json:"refused"`    // 4xx
	Unanswered int     `json:"unanswered"` // 499: the client gave up waiting
	Redirected int     `json:"redirected"` // 3xx, but for 304
	P90Seconds float64 `json:"p90Seconds,omitempty"`
}

type jsonRoute struct {
	Route   safe          `json:"route"`
	Old     *jsonRequests `json:"old,omitempty"`
	New     *jsonRequests `json:"new,omitempty"`
	Failing bool          `json:"failing,omitempty"`
}

type jsonClimb struct {
	Container      safe  `json:"container"`
	MemoryBytes    int64 `json:"memoryBytes"`
	LimitBytes     int64 `json:"limitBytes"`
	BytesPerMinute int64 `json:"bytesPerMinute"`
	SecondsLeft    int   `json:"secondsLeft"`
}

type jsonPattern struct {
	Level        logs.Level `json:"level"`
	StatusClass  int        `json:"statusClass,omitempty"` // 5 for 5xx
	Example      safe       `json:"example"`
	OldLines     int        `json:"oldLines"`
	NewLines     int        `json:"newLines"`
	OldPerMinute float64    `json:"oldPerMinute"`
	NewPerMinute float64    `json:"newPerMinute"`
}

func comparisonJSON(v *model.Verdict) *jsonComparison {
	c := v.Comparison
	if c == nil {
		return nil
	}
	out := &jsonComparison{Logs: c.Logs, Metrics: cmp.Or(c.Metrics, "reading"), New: sideJSON(v.New, c.New), Routes: []jsonRoute{}, Patterns: []jsonPattern{}}
	if c.Logs == model.Pending {
		out.Logs = "reading"
	}
	if c.OldRevision != nil {
		out.Old = sideJSON(c.OldRevision, c.Old)
	}
	if f := c.Failure; f != nil {
		out.Failure = &jsonFailure{
			f.Signal, f.Strong(), f.Doubt, allSafe(f.Pods), safe(f.Example), stamp(f.Since), f.Blame, safe(f.Route), allSafe(f.Trace),
		}
	}
	if c.New.Requests.Total > 0 {
		out.RequestsSeenIn = &jsonWitness{"logs", safe(c.Witness.Caller)}
		if c.Witness.Metrics {
			out.RequestsSeenIn.Source = "metrics"
		}
	}
	for _, r := range c.Routes {
		out.Routes = append(out.Routes, jsonRoute{safe(r.Route), requestsJSON(r.Old), requestsJSON(r.New), r.Failure.Strong()})
	}
	if m := c.Climb; m != nil {
		out.Climb = &jsonClimb{safe(m.Container), m.Memory, m.Limit, m.AMinute, int(m.Left.Seconds())}
	}
	for _, p := range c.Patterns {
		out.Patterns = append(out.Patterns, jsonPattern{
			p.Level, p.StatusClass, safe(p.Example), p.OldLines, p.NewLines, rounded(p.OldRate, 1), rounded(p.NewRate, 1),
		})
	}
	return out
}

func sideJSON(revision *model.Revision, side compare.Side) *jsonSide {
	value := func(m compare.Measure, places int) *float64 {
		if !m.Seen() {
			return nil
		}
		return new(rounded(m.Value, places))
	}
	return &jsonSide{
		Revision: revision.Number, Name: safe(revision.Name), SampledPods: side.Sampled, Until: stamp(side.Until),
		Estimated: side.Partial, Restarts: side.Restarts,
		LinesPerMinute: value(side.Lines, 1), ErrorsPerMinute: value(side.Errors, 1),
		ServerErrorShare: value(side.Shares[compare.ServerErrors], 3), ClientErrorShare: value(side.Shares[compare.ClientErrors], 3),
		Requests: requestsJSON(side.Requests), MemoryBytes: value(side.Memory, 0), MilliCPU: value(side.MilliCPU, 0),
	}
}

func requestsJSON(counts requests.Counts) *jsonRequests {
	if counts.Total == 0 {
		return nil
	}
	return &jsonRequests{counts.Total, counts.Failed, counts.Refused, counts.Unanswered, counts.Redirected, counts.About(0.9).Seconds()}
}

func rounded(n float64, places int) float64 {
	return math.Round(n*math.Pow10(places)) / math.Pow10(places)
}
