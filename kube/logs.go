package kube

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

const (
	tailLines   = 200
	dumpLines   = 20_000
	followLines = 500
	// tailBytes bounds the download when a few of those lines are huge.
	tailBytes = 16 << 20
	// tailPatience is short, since a verdict waits for it and the kubelet may be dead.
	tailPatience = 5 * time.Second
	// logFrame is how often a followed log is handed to the screen.
	logFrame = 150 * time.Millisecond
)

func (c *Client) openLog(ctx context.Context, need model.Need, lines int) (io.ReadCloser, error) {
	return c.request(http.MethodGet, need.Ref).SubResource("log").SetHeader("Accept", "*/*").
		Param("container", need.Container).Param("tailLines", fmt.Sprint(lines)).
		Param("previous", fmt.Sprint(need.Previous)).Param("follow", fmt.Sprint(need.Source == model.LogStream)).
		Param("timestamps", fmt.Sprint(need.Source == model.RecentLog)).Stream(ctx)
}

// eachLine cuts long lines as it reads, so that a line of any length costs no memory.
func eachLine(log io.Reader, take func(string)) error {
	reader := bufio.NewReaderSize(log, model.MaxLogLineBytes)
	for skipping := false; ; {
		line, more, err := reader.ReadLine()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case skipping:
		case more:
			take(strings.ToValidUTF8(string(line), "�") + "…")
		default:
			take(strings.ToValidUTF8(string(line), "�"))
		}
		skipping = more
	}
}

func (c *Client) logTail(ctx context.Context, need model.Need) model.Answer {
	ctx, cancel := context.WithTimeout(ctx, tailPatience)
	defer cancel()
	answer := c.readTail(ctx, need, tailLines)
	if answer.Status == model.Absent && need.Source == model.ExitLog {
		// The container has been restarted since the pod was last seen, so that run has changed places.
		need.Previous = !need.Previous
		if other := c.readTail(ctx, need, tailLines); other.Status == model.Present && len(other.Lines) > 0 {
			answer = other
		}
	}
	return answer
}

func (c *Client) readTail(ctx context.Context, need model.Need, count int) model.Answer {
	log, err := c.openLog(ctx, need, count)
	if err != nil {
		return failure(err)
	}
	defer log.Close()
	var lines []string
	if err := eachLine(io.LimitReader(log, tailBytes), func(line string) { lines = append(lines, line) }); err != nil {
		return failure(err)
	}
	endsInDump := need.Source == model.ExitLog && len(lines) == tailLines && logs.OnlyTrace(lines)
	if endsInDump && count < dumpLines { // the reason is above it
		if longer := c.readTail(ctx, need, dumpLines); longer.Status == model.Present {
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

func (s *Session) followLog(ctx context.Context, j *job) {
	s.readOnce(ctx, j, func(ctx context.Context, need model.Need) model.Answer {
		log, err := s.client.openLog(ctx, need, followLines)
		if err != nil {
			return failure(err)
		}
		defer log.Close()
		lines, ended := make(chan mask.Line, 256), make(chan error, 1)
		go store.CatchPanic(s.options.Crashed, func() {
			ended <- eachLine(log, func(line string) { lines <- mask.RawLine(line) })
			close(lines)
		})
		frames := time.NewTicker(logFrame)
		defer frames.Stop()
		answer := model.Answer{Status: model.Present}
		for {
			select {
			case line, open := <-lines:
				if !open {
					if err := <-ended; err != nil {
						return failure(err)
					}
					answer.Error = "the log has ended"
					return answer
				}
				answer.Lines = append(answer.Lines[max(0, len(answer.Lines)+1-model.MaxLogLines):], line)
			case <-frames.C:
				if len(answer.Lines) > 0 || !answer.Continues {
					s.answer(j, answer)
					answer = model.Answer{Status: model.Present, Continues: true}
				}
			}
		}
	})
}
