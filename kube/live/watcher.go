package live

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

const (
	// pollInterval is how often a kind is listed for a user who may not watch it.
	pollInterval = 3 * time.Second
	// lookAgain is how often a kind that the cluster does not serve, or an optional one that is forbidden, is tried.
	lookAgain = 2 * time.Minute
	// answerPatience is how long a list that a verdict can do without may send nothing, before it counts as failed.
	answerPatience = 5 * time.Second
	// steadyAfter is how long a watch must have run for its earlier failures to be forgotten.
	steadyAfter = 10 * time.Second
	// ignoredFailures are the first ones of a watch, which are not reported: a server that has just restarted forbids
	// everything until it has read its roles.
	ignoredFailures = 2
)

var errUnanswered = errors.New("the API server has not answered")

// isEssential reports whether no verdict can be trusted while a watch is out of step. That holds for the workloads
// that every cluster serves, their revisions and their pods. The failure of any other is only an answer.
func isEssential(query model.Query) bool {
	kind := kinds.Of(query.Kind)
	isPart := query.Kind == model.PodKind || query.Kind == model.ControllerRevision
	return query.Source == model.IndexWatch && !kind.Optional && (kind.HasRollouts() || isPart)
}

// isEssential also holds for a custom kind of workload once some have been seen, since their verdicts would go stale.
// It needs the session's lock.
func (j *job) isEssential() bool {
	return isEssential(j.need.Query) || kinds.Of(j.need.Kind).HasRollouts() && len(j.held) > 0
}

func (w *watcher) isEssential() bool {
	w.session.mu.Lock()
	defer w.session.mu.Unlock()
	return w.job.isEssential()
}

// A watcher runs an informer again and again for one job, and tells the session in between what is wrong.
type watcher struct {
	session *Session
	job     *job
	sink    sink
	// status is Present, or Polled while watching is forbidden.
	status   model.Status
	failures int
	// overdue fires if a list sends nothing. It is nil for an essential watch.
	overdue *time.Timer
}

func (s *Session) keepWatching(ctx context.Context, j *job, sink sink) {
	w := &watcher{session: s, job: j, sink: sink, status: model.Present}
	source := &informer{client: s.client, query: j.need.Query, put: sink.put, remove: sink.remove, progress: w}
	source.listed = func(present map[types.UID]bool) {
		sink.keepOnly(present)
		w.inStep()
	}
	for ctx.Err() == nil {
		began := time.Now()
		sink.beginList()
		w.expectAnswer()
		watching, err := source.run(ctx)
		w.heard()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > steadyAfter {
			w.failures = 0
		}
		w.failures++
		kube.Sleep(ctx, w.ended(ctx, watching, err))
	}
}

func (w *watcher) expectAnswer() {
	if !w.isEssential() {
		w.overdue = time.AfterFunc(answerPatience, func() { w.session.answerIfBehind(w.job, kube.AnswerFor(errUnanswered)) })
	}
}

func (w *watcher) heard() {
	if w.overdue != nil {
		w.overdue.Stop()
	}
}

func (w *watcher) inStep() {
	w.heard()
	w.session.answer(w.job, w.sink.answer(w.status))
}

func (w *watcher) throttled(err error) {
	w.fellBehind(err)
	if !w.isEssential() {
		w.session.answer(w.job, kube.AnswerFor(err))
	}
}

// ended deals with the end of a run, and returns how long to wait before the next.
func (w *watcher) ended(ctx context.Context, watching bool, err error) time.Duration {
	query := w.job.need.Query
	optional, dispensable := kinds.Of(query.Kind).Optional, !w.isEssential()
	forbidden := apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)
	if forbidden && watching {
		w.status, w.failures = model.Polled, 0
		w.inStep()
		return pollInterval
	}
	w.status = model.Present
	if err != nil && (!kube.IsServerReply(err) || apierrors.IsUnauthorized(err)) {
		signal(w.session.pingNow)
	}
	believed := w.failures > ignoredFailures || kube.IsServerReply(err) && !w.session.statusOf(w.job).Seen()
	switch {
	case err == nil:
		w.fellBehind(nil)
		return min(backOff(w.failures, nil), longestWait)
	case !believed:
		w.fellBehind(err)
	case optional && (apierrors.IsNotFound(err) || forbidden && !w.session.client.Serves(ctx, query.Kind)):
		w.unreadable(model.Answer{Status: model.Absent, Error: "the cluster does not serve " + query.Kind.Name()})
		return lookAgain
	case forbidden:
		w.unreadable(model.Answer{Status: model.Forbidden, Error: err.Error()})
		// Refusals for Secrets stand out in an audit log, and their metadata is asked for without any sign of trouble.
		isSecretMetadata := query.Kind == model.Secret && (query.Name == "" || query.MetadataOnly)
		if optional || isSecretMetadata {
			return lookAgain
		}
	case dispensable:
		w.session.answer(w.job, model.Answer{Status: model.Failed, Error: err.Error()})
		return max(backOff(w.failures, err), backOff(w.failures, nil))
	default:
		w.fellBehind(err)
	}
	return backOff(w.failures, err)
}

func (w *watcher) fellBehind(cause error) {
	j := w.job
	w.session.deliver(j, func() { j.behind, j.trouble = model.Earliest(j.behind, time.Now()), cause })
}

// unreadable drops what was seen. The answer goes first, so that no snapshot shows the objects as merely gone.
func (w *watcher) unreadable(answer model.Answer) {
	w.session.answer(w.job, answer)
	w.sink.keepOnly(nil)
}
