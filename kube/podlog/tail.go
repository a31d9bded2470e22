package podlog

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
)

const (
	tailLines = 200
	dumpLines = 20_000
	// tailBytes bounds the download when a few of those lines are huge.
	tailBytes = 16 << 20
	// tailPatience is short, since a verdict waits for it and the kubelet may be dead.
	tailPatience = 5 * time.Second
)

// Tail reads the end of a log, once.
func (r Reader) Tail(ctx context.Context, need model.Need) model.Answer {
	ctx, cancel := context.WithTimeout(ctx, tailPatience)
	defer cancel()
	answer := r.readTail(ctx, need, tailLines)
	if answer.Status == model.Absent && need.Source == model.ExitLog {
		// The container has been restarted since the pod was last seen, so that run has changed places.
		need.Previous = !need.Previous
		if other := r.readTail(ctx, need, tailLines); other.Status == model.Present && len(other.Lines) > 0 {
			answer = other
		}
	}
	return answer
}

func (r Reader) readTail(ctx context.Context, need model.Need, count int) model.Answer {
	log, err := r.open(ctx, need, count)
	if err != nil {
		return kube.AnswerFor(err)
	}
	defer log.Close()
	var lines []string
	if err := eachLine(io.LimitReader(log, tailBytes), func(line string) { lines = append(lines, line) }); err != nil {
		return kube.AnswerFor(err)
	}
	endsInDump := need.Source == model.ExitLog && len(lines) == tailLines && logs.OnlyTrace(lines)
	if endsInDump && count < dumpLines { // the reason is above it
		if longer := r.readTail(ctx, need, dumpLines); longer.Status == model.Present {
			return longer
		}
	}
	var lastLogged time.Time
	if need.Source == model.RecentLog {
		lastLogged = cutTimes(lines)
	}
	if count > tailLines {
		lines = logs.ShortenTraces(lines, tailLines/2)
	}
	// The kubelet reports a container that has been collected as if that were its log.
	if len(lines) == 1 && strings.HasPrefix(lines[0], "unable to retrieve container logs for") {
		return model.Answer{Status: model.Absent, Error: "the node no longer has it"}
	}
	lines = lines[max(0, len(lines)-tailLines):]
	return model.Answer{Status: model.Present, Lines: mask.RawLines(lines...), LastLogged: lastLogged}
}

// cutTimes removes the kubelet's timestamps in place. It returns that of the last line which is not about a request,
// since a server that hangs may still log its probes.
func cutTimes(lines []string) (last time.Time) {
	for i, line := range lines {
		stamp, text, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			lines[i] = text
			if !logs.IsRequest(text) {
				last = at
			}
		}
	}
	return last
}
