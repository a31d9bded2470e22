package podlog

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

// A side is all the pods of one revision. Its log is read in rounds, each of which has a bound on its
// requests and on its lines.
const (
	sideRoundLogs  = 12
	sideRoundLines = 720
)

// A sideReader takes a side's containers in turn, and remembers how far it has read each.
type sideReader struct {
	Reader
	containers func() []model.Query
	read       map[model.Query]time.Time
	turn       int
}

// A sidePart is what one container adds in a round.
type sidePart struct {
	lines   []model.SideLine
	skipped bool
	err     error
}

// Side returns a function that reads the next round of a side's log. containers gives those that the side has now.
func (r Reader) Side(ctx context.Context, containers func() []model.Query) func() model.Answer {
	reader := sideReader{Reader: r, containers: containers}
	continues := false
	return func() model.Answer {
		answer := reader.round(ctx)
		answer.Continues = continues
		continues = continues || answer.Status == model.Present
		return answer
	}
}

// next returns the containers whose turn it is, and forgets those that have gone.
func (r *sideReader) next() []model.Query {
	all := r.containers()
	read := map[model.Query]time.Time{}
	for _, query := range all {
		read[query] = r.read[query]
	}
	r.read = read
	if len(all) <= sideRoundLogs {
		return all
	}
	start := r.turn % len(all)
	r.turn = start + sideRoundLogs
	return slices.Concat(all[start:], all[:start])[:sideRoundLogs]
}

func (r *sideReader) round(ctx context.Context) model.Answer {
	queries := r.next()
	parts := make([]sidePart, len(queries))
	var reading sync.WaitGroup
	for i, query := range queries {
		reading.Go(func() {
			store.CatchPanic(r.Crashed, func() {
				parts[i] = r.part(ctx, query, sideRoundLines/len(queries))
			})
		})
	}
	reading.Wait()

	if len(parts) > 0 && !slices.ContainsFunc(parts, func(part sidePart) bool { return part.err == nil }) {
		return kube.AnswerFor(parts[0].err)
	}
	answer := model.Answer{Status: model.Present}
	for i, part := range parts {
		answer.SideLines, answer.Skipped = append(answer.SideLines, part.lines...), answer.Skipped || part.skipped
		if len(part.lines) > 0 {
			r.read[queries[i]] = part.lines[len(part.lines)-1].Time
		}
		if part.err != nil && kube.AnswerFor(part.err).Status == model.Failed {
			answer.Error = "pod " + queries[i].Name + " cannot be read: " + part.err.Error()
		}
	}
	return answer
}

func (r *sideReader) part(ctx context.Context, query model.Query, count int) sidePart {
	read := r.read[query]
	tail, err := r.readTimedTail(ctx, query, count, read)
	if err != nil {
		return sidePart{err: err}
	}
	// The server takes whole seconds, so some lines come again.
	first := slices.IndexFunc(tail.lines, func(line logs.Line) bool { return line.Time.After(read) })
	if first < 0 {
		return sidePart{}
	}
	part := sidePart{skipped: !read.IsZero() && first == 0 && tail.lacksStart}
	for _, event := range logs.Events(tail.lines) {
		for _, line := range event.Lines {
			part.lines = append(part.lines, model.SideLine{
				Time: line.Time, Pod: query.Name, Container: query.Container,
				Text: mask.RawLine(line.Text), Failure: event.Failed(),
			})
		}
	}
	part.lines = part.lines[first:]
	return part
}
