package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

func readEvents(r *model.Rollout) {
	findAbortedStep(r)
	// The condition that tells of a missed deadline is overwritten at once, so that only the event is left.
	for _, e := range r.Events[r.UID()] {
		if c := r.Canary; tellsOfAbort(e, c) && isTimeout(e.Message) {
			c.AbortMessage, c.Trigger = e.Message, model.ByDeadline
		}
	}
}

func tellsOfAbort(e *model.Event, c *model.Canary) bool {
	return c.Aborted && e.Reason == "RolloutAborted" && e.Last.Sub(c.AbortedAt).Abs() <= 2*time.Second
}

func isTimeout(message string) bool { return strings.Contains(message, "timed out progressing") }

// findAbortedStep counts the steps that had been completed, where no analysis tells at which one it was aborted.
func findAbortedStep(r *model.Rollout) {
	c := r.Canary
	if !c.Aborted || c.Step != model.UnknownStep || c.Style != model.Gradual {
		return
	}
	events := slices.DeleteFunc(slices.Clone(r.Events[r.UID()]), func(e *model.Event) bool {
		return e.Last.Before(r.Began())
	})
	completed := func(e *model.Event) (n int) {
		_, _ = fmt.Sscanf(e.Message, "Rollout step %d/", &n) // any other event counts as none
		return n
	}
	isTheAbort := func(e *model.Event) bool { return tellsOfAbort(e, c) }
	wasRetried := func(e *model.Event) bool { return e.Reason == "RolloutAborted" && e.Count > 1 }
	if !slices.ContainsFunc(events, isTheAbort) || slices.ContainsFunc(events, wasRetried) || mayLackEvents(r) {
		return
	}
	last := slices.MaxFunc(events, func(a, b *model.Event) int { return cmp.Compare(completed(a), completed(b)) })
	c.Step = min(completed(last), len(c.Steps))
}

// mayLackEvents is true once the controller may have dropped events about the steps. Those are not warnings.
func mayLackEvents(r *model.Rollout) bool {
	normal := slices.DeleteFunc(slices.Clone(r.Events[r.UID()]), func(e *model.Event) bool { return e.Warning })
	return upstream.MayBeThrottled(normal)
}
