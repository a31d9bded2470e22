package advice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
)

// SettlingTime is how long a workload must stay well after an undo to be called recovered, unless the user says.
const SettlingTime = 30 * time.Second

// A Proof is how far a workload is known to have recovered. A greater one says less.
type Proof int

// The degrees of proof.
const (
	// Recovered means that the fault has stopped, that it has stayed so, and that a fresh pod works.
	Recovered Proof = iota
	// OldPodsServe means that it works, on pods that were there all along.
	OldPodsServe
	// Unproven means that its pods are ready, and that it is too early, or not possible, to say more.
	Unproven
	// NotRecovered means that it is not complete, or that its logs still show errors.
	NotRecovered
)

// A Recovery says whether going back has worked.
type Recovery struct {
	Proof Proof
	// Words are a clause, such as "recovered" or "the old pods serve; …".
	Words string
}

// RecoveryOf judges a workload that was undone at some moment. That is zero for one that got better by other means.
func RecoveryOf(v *model.Verdict, undone, now time.Time, settling time.Duration) Recovery {
	if v.State != model.Complete {
		return Recovery{NotRecovered, "it is " + string(v.State)}
	}
	w := workload{v, now}
	if c := v.Comparison; c != nil && c.Failure.IsNews() && c.Failure.Route != "" {
		return Recovery{NotRecovered, "its pods are ready, but " + c.Failure.Clause()}
	}
	if example := w.lastingError(); example != "" {
		return Recovery{NotRecovered, "its pods are ready, but they log errors: " + text.Excerpt(example, 120)}
	}
	for _, change := range v.ChangedConfig {
		if !change.Tried {
			return Recovery{Unproven, fmt.Sprintf("the old pods serve, but a fresh one is not proven: "+
				"%s %s has changed since they started", change.Kind, change.Name)}
		}
	}
	undone = undone.Truncate(time.Second) // as the cluster's own times are
	isFresh := func(pod *model.Pod) bool { return model.Serving(pod) && !pod.Created.Before(undone) }
	noneIsFresh := v.New.Count(isFresh) == 0 && v.Wanted > 0
	well := max(0, now.Sub(model.Latest(w.wellSince(), undone)))
	switch note := v.StandingUndo(); {
	case note != nil && note.ConfigStayed && noneIsFresh:
		return Recovery{Unproven, "the old pods serve, but a fresh one is not proven: the config was not restored"}
	case note != nil && note.ConfigStayed:
		return Recovery{Unproven, "its pods are ready, but the config was not restored"}
	case noneIsFresh:
		return Recovery{OldPodsServe, "the old pods serve; none has started since, so a fresh one is not proven"}
	case well < settling:
		return Recovery{Unproven, fmt.Sprintf("its pods have been ready for %s, which is too early to tell", text.Span(well))}
	case !w.logsAreRead() && !w.failedInPlainSight():
		return Recovery{Unproven, "its pods are ready, but their logs were not read"}
	}
	return Recovery{Recovered, "recovered"}
}

func (w workload) wellSince() time.Time {
	since := w.Since
	for _, pod := range w.Pods() {
		if model.Serving(pod) {
			since = model.Latest(since, pod.ReadyChanged)
		}
	}
	return since
}

func (w workload) logsAreRead() bool {
	return w.Comparison != nil && (w.Comparison.Logs == model.Present || w.Wanted == 0)
}

// failedInPlainSight reports whether the last fault kept pods from being ready, so that ready pods show its end.
func (w workload) failedInPlainSight() bool {
	note, faults := w.StandingUndo(), w.Faults
	return note != nil && note.Unready || len(faults) > 0 && faults[len(faults)-1].State == model.Stuck
}

// lastingError returns an error that the pods still log, unless it is known to be neither new nor the fault's own.
func (w workload) lastingError() string {
	c := w.Comparison
	if c == nil || !failsLately(c.New) {
		return ""
	}
	if c.Failure.IsNews() && c.Failure.Doubt != compare.Telemetry && c.Failure.Doubt != compare.MayBeMeant {
		return c.Failure.Example
	}
	i := slices.IndexFunc(c.Patterns, func(p compare.Pattern) bool {
		// With no fault on record, any error could be the one that the user saw.
		return p.Grave() && p.NewLines > 0 && (WasLogged(w.Faults, p.Example) || len(w.Faults) == 0 && p.NewLines > 1)
	})
	if i < 0 {
		return ""
	}
	return c.Patterns[i].Example
}

// WasLogged reports whether an error is the one that was logged in any of some faults.
func WasLogged(faults []model.Fault, example string) bool {
	isIt := func(cause model.Cause) bool { return resembles(logs.Template(cause.Log), logs.Template(example)) }
	return slices.ContainsFunc(faults, func(fault model.Fault) bool { return slices.ContainsFunc(fault.Causes, isIt) })
}

// resembles allows for a cause's line having a level before it, and having lost its middle.
func resembles(quoted, example string) bool {
	const enough = 60
	return example != "" && strings.Contains(quoted, example[:min(len(example), enough)])
}
