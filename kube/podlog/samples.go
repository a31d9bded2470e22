package podlog

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/logs"
)

// Logs are sampled by reading a bounded tail again and again. Following them would cost whatever the pods choose.
const (
	sampleLines = 300
	// deepSampleLines is read at first of a busy log with failures, so that one look can tell whether they last.
	deepSampleLines = 3000
	// Of the time around a deploy, earlierLines and earlierBytes are read at most, from earlierBy before it.
	earlierBy, earlierLines, earlierBytes = 2 * time.Minute, 5000, 1 << 20
	sampleBytes                           = 4 << 20
	// shortestRecord is the least at which a runtime cuts a line. containerd does at 16 KiB, and CRI-O at 8.
	shortestRecord = 8 << 10
	// samplePatience is short, since a verdict waits for the first sample.
	samplePatience = 3 * time.Second
)

// A timedTail is the end of a log, masked, with the time of each line.
type timedTail struct {
	lines []logs.Line
	// lacksStart and lacksEnd say that the bound on lines, or the one on bytes, was reached.
	lacksStart, lacksEnd bool
	bytes                int
}

// readTimedTail reads up to count lines, and none from before since unless that is zero.
func (r Reader) readTimedTail(ctx context.Context, query model.Query, count int, since time.Time) (timedTail, error) {
	return r.readTimed(ctx, query, count, since, "tailLines", count)
}

// readTimed has the server apply one bound: tailLines or limitBytes.
func (r Reader) readTimed(ctx context.Context, query model.Query, count int, since time.Time, bound string, limit int) (timedTail, error) {
	ctx, cancel := context.WithTimeout(ctx, samplePatience)
	defer cancel()
	request := r.Client.Request(http.MethodGet, query.Ref).SubResource("log").SetHeader("Accept", "*/*").
		Param("container", query.Container).Param(bound, fmt.Sprint(limit)).Param("timestamps", "true")
	if !since.IsZero() {
		request = request.Param("sinceTime", since.UTC().Format(time.RFC3339))
	}
	log, err := request.Stream(ctx)
	if err != nil {
		return timedTail{}, err
	}
	defer log.Close()
	tail, err := parseTimedTail(log, count)
	r.maskLines(query.Namespace, tail.lines)
	return tail, err
}

func parseTimedTail(log io.Reader, count int) (tail timedTail, err error) {
	bounded := &io.LimitedReader{R: log, N: sampleBytes}
	err = eachLine(bounded, func(line string) {
		stamp, text, _ := strings.Cut(line, " ")
		at, err := time.Parse(time.RFC3339Nano, stamp)
		if err == nil && len(tail.lines) < count { // the kubelet's own complaints have no time
			tail.lines = append(tail.lines, logs.Line{Time: at, Text: text})
		}
	})
	// The bound is on the runtime's records, and a long line is several of those, so a tail may be full with fewer lines.
	tail.bytes = int(sampleBytes - bounded.N)
	mostRecords := len(tail.lines) + tail.bytes/shortestRecord
	tail.lacksStart, tail.lacksEnd = mostRecords >= count, bounded.N == 0
	if tail.lacksEnd && len(tail.lines) > 0 { // its last line was cut where masking could not see
		tail.lines = tail.lines[:len(tail.lines)-1]
	}
	return tail, err
}

func (r Reader) maskLines(namespace string, lines []logs.Line) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	for i, masked := range r.Mask(namespace, texts) {
		lines[i].Text = masked
	}
}

// sample counts a tail that was asked for from since, and read at now, of a container that started earlier.
func (t timedTail) sample(started, since, now time.Time) logs.Sample {
	from, to := model.Latest(started, since), now
	if len(t.lines) > 0 {
		first, last := t.lines[0].Time, t.lines[len(t.lines)-1].Time
		if t.lacksStart || t.lacksEnd || since.IsZero() { // a log that has been rotated lacks its start too
			from = first
		}
		if t.lacksEnd || last.After(now) { // the node has its own clock
			to = last
		}
	}
	isGlimpse := t.lacksStart && to.Sub(from) < 2*logs.SlotLength
	if isGlimpse {
		from = t.afterFirstBurst(from, to)
	}
	sample := logs.NewSample(t.lines, model.Latest(from, to.Add(-compare.Window)), to)
	sample.Partial = t.lacksEnd || isGlimpse
	return sample
}

// afterFirstBurst moves the start of a short tail as far into its first pause as its end is into the last. The tail
// begins in a burst, and counting that without the pause before it would overstate the rate.
func (t timedTail) afterFirstBurst(from, to time.Time) time.Time {
	var pauses []time.Duration
	for i := 1; i < len(t.lines); i++ {
		pauses = append(pauses, t.lines[i].Time.Sub(t.lines[i-1].Time))
	}
	if len(pauses) == 0 {
		return from
	}
	longest, quietAtEnd := slices.Max(pauses), to.Sub(t.lines[len(t.lines)-1].Time)
	first := slices.IndexFunc(pauses[:len(pauses)/2], func(pause time.Duration) bool { return pause > longest/2 })
	if first < 0 {
		return from
	}
	return t.lines[first].Time.Add(min(pauses[first], quietAtEnd+1))
}

// Earlier reads a log from shortly before a deploy until shortly after it, or as far as the bounds allow.
func (r Reader) Earlier(ctx context.Context, need model.Need) model.Answer {
	deploy, now := time.Unix(need.Around, 0), r.Client.Now()
	since := deploy.Add(-earlierBy)
	head, err := r.readTimed(ctx, need.Query, earlierLines, since, "limitBytes", earlierBytes)
	if err != nil {
		return kube.AnswerFor(err)
	}
	from, to := model.Latest(need.Started, since), now
	if last := len(head.lines) - 1; last >= 0 {
		from = head.lines[0].Time                                 // the log may have been rotated
		if last+1 == earlierLines || head.bytes >= earlierBytes { // its last line may be cut where masking could not see
			to, head.lines = head.lines[last].Time, head.lines[:last]
		}
	}
	return model.Answer{Status: model.Present, Sample: new(logs.NewSample(head.lines, from, model.Earliest(to, deploy.Add(earlierBy))))}
}

// Sampler returns a function that takes the next sample of a log. Each read begins at the start of the slot that the
// last line was in. That goes by the node's clock alone, and the store counts a slot only once.
func (r Reader) Sampler(ctx context.Context, need model.Need) func() model.Answer {
	var since time.Time
	read := func(count int) (timedTail, logs.Sample, error) {
		now := r.Client.Now()
		tail, err := r.readTimedTail(ctx, need.Query, count, since)
		return tail, tail.sample(need.Started, since, now), err
	}
	return func() model.Answer {
		tail, sample, err := read(sampleLines)
		if err != nil {
			return kube.AnswerFor(err)
		}
		tooShortToTell := tail.lacksStart && sample.To.Sub(sample.From) < time.Minute
		if since.IsZero() && tooShortToTell && sample.HasFailures() {
			deepTail, deepSample, err := read(deepSampleLines)
			if err == nil && !deepTail.lacksEnd {
				tail, sample = deepTail, deepSample
			}
		}
		if len(tail.lines) > 0 {
			since = tail.lines[len(tail.lines)-1].Time.Truncate(logs.SlotLength)
		}
		return model.Answer{Status: model.Present, Sample: &sample}
	}
}
