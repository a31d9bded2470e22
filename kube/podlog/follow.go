package podlog

import (
	"context"
	"time"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

const (
	followLines = 500
	// logFrame is how often a followed log is handed to the screen.
	logFrame = 150 * time.Millisecond
)

// Follow sends a log's lines in batches as they come. It returns the last batch, or the failure that ended the log.
func (r Reader) Follow(ctx context.Context, need model.Need, send func(model.Answer)) model.Answer {
	log, err := r.open(ctx, need, followLines)
	if err != nil {
		return kube.AnswerFor(err)
	}
	defer log.Close()
	lines, ended := make(chan mask.Line, 256), make(chan error, 1)
	go store.CatchPanic(r.Crashed, func() {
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
					return kube.AnswerFor(err)
				}
				answer.Error = "the log has ended"
				return answer
			}
			answer.Lines = append(answer.Lines[max(0, len(answer.Lines)+1-model.MaxLogLines):], line)
		case <-frames.C:
			if len(answer.Lines) > 0 || !answer.Continues {
				send(answer)
				answer = model.Answer{Status: model.Present, Continues: true}
			}
		}
	}
}
