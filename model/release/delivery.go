package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// readDeliveries gives each release what Argo CD or Flux says of it.
func readDeliveries(releases []*model.Release, in Input) {
	releases = lists.Filter(releases, func(r *model.Release) bool { return r.DeploysFromGit() })
	for _, r := range releases {
		var member model.Ref
		if len(r.Members) > 0 {
			member = slices.MaxFunc(r.Members, func(a, b *model.Verdict) int { return a.Began().Compare(b.Began()) }).Deployed().Ref
		}
		tool, _ := deployers.Of(r.Owner)
		r.Delivery = tool.Delivery(r.Owner, member, deployers.Finder(len(releases), func(need model.Need) model.Answer {
			r.Needs = append(r.Needs, need)
			return in.Answers.Answer(need.Query)
		}))
		if len(r.Members) == 0 && !r.Helm.Exists() && !r.Delivery.Succeeded.IsZero() { // its workloads are elsewhere
			r.Delivery = model.Delivery{}
		}
		r.Provisional, r.Source = r.Delivery.Read == model.Pending, shortenCommits(r.Delivery.Source)
		if len(r.Members) > 0 {
			r.Helm = deployers.HelmOf(r.Members[0].Rollout, r.Delivery)
		}
		catchUp(r, in.Now)
	}
}

// catchUp corrects the tool's word where that is behind the cluster.
func catchUp(r *model.Release, now time.Time) {
	d := &r.Delivery
	if hasComeUp(r) {
		d.Phase, d.Note = model.Delivered, "Flux's health check failed, but all that it waited for has come up since."
	}
	wasPassedOver := func(v *model.Verdict) bool { return v.StandingUndo() != nil && v.StandingUndo().Lifted.After(d.Looked) }
	switch {
	case d.Phase != model.Delivered:
	case slices.ContainsFunc(r.Members, wasPassedOver):
		d.Phase, d.Since, d.Message = model.Delivering, time.Time{}, "it has not reconciled since the hold was lifted"
	case now.Before(d.DueUntil):
		d.Phase, d.Since, d.Message = model.Delivering, time.Time{}, "it has yet to look at its new values"
	}
}

// hasComeUp is for a failed health check, which stands until the next try. Flux can also fail one at once, on the
// deadline that the revision before had missed.
func hasComeUp(r *model.Release) bool {
	isUnsound := func(ref model.Ref) bool {
		return !slices.ContainsFunc(r.Members, func(v *model.Verdict) bool {
			return v.Ref == ref && v.State == model.Complete && v.StandingUndo() == nil
		})
	}
	return r.Delivery.Phase == model.DeliveryFailed && len(r.Delivery.Unhealthy) > 0 && !slices.ContainsFunc(r.Delivery.Unhealthy, isUnsound)
}

// firstDeploys looks for the releases that were asked for and have no workload, as when a first sync fails in a hook.
func firstDeploys(known []*model.Release, in Input) (guesses []*model.Release) {
	for _, name := range in.Asked {
		if !in.Listed || slices.ContainsFunc(known, func(r *model.Release) bool { return r.IsNamed(name) }) {
			continue
		}
		for _, tool := range []model.Tool{model.ArgoCD, model.FluxKustomization, model.FluxHelmRelease} {
			guesses = append(guesses, newRelease(model.Owner{Tool: tool, Name: name}))
		}
	}
	return guesses
}

// judgeDelivery sets ToolState from the tool's own word, and returns since when it has been so.
func judgeDelivery(r *model.Release, now time.Time) (since time.Time) {
	d := r.Delivery
	if d.Note != "" {
		r.Notes = append(r.Notes, d.Note)
	}
	if d.Phase == model.RolledBack {
		r.Changed, r.Scaled = nil, nil
	} else if d.Phase.HasFailed() || d.Phase.IsUnderWay() { // what the last good deploy changed is not this one's doing
		r.Changed = lists.Filter(r.Changed, func(v *model.Verdict) bool {
			isSinceSuccess := !d.Succeeded.IsZero() && v.Shipped().Sub(d.Succeeded) > timeline.ControllerDelay
			isOfThisTry := d.Phase.IsUnderWay() && !d.IsDue() && !v.Shipped().Before(d.Since)
			return v.State == model.Stuck || v.State == model.Progressing || isSinceSuccess || isOfThisTry
		})
	}
	switch tool, what := r.Tool.Maker(), deployName(d); {
	case d.Phase == model.Suspended:
		held(r, tool+" is suspended", d.Suspension(r.Owner), len(d.Held) > 0)
	case d.Phase == model.RolledBack:
		fail(r, diagnose.SyncRolledBack, fmt.Sprintf("%s failed to deploy %s, and rolled it back", tool, what))
	case d.Phase == model.DeliveryFailed && r.Revision().Status == model.HelmFailed:
		fail(r, diagnose.HelmFailed, fmt.Sprintf("%s failed to deploy %s", tool, what))
	case d.Phase == model.DeliveryFailed:
		fail(r, diagnose.SyncFailed, fmt.Sprintf("%s failed to deploy %s", tool, what))
	case d.Phase == model.Retrying && now.Sub(d.Since) > diagnose.SyncFailed.Grace:
		fail(r, diagnose.SyncFailed, fmt.Sprintf("%s keeps failing to deploy %s", tool, what))
	case d.Phase == model.Retrying:
		r.ToolState, r.Activity = model.Progressing, fmt.Sprintf("%s could not deploy %s yet, and is trying again", tool, what)
	case d.Phase == model.Delivering:
		r.ToolState, r.Activity = model.Progressing, fmt.Sprintf("%s is deploying %s", tool, what)
		if d.IsDue() {
			r.Activity = fmt.Sprintf("%s is due to deploy %s: %s", tool, what, d.Message)
		}
	}
	if d.Phase == model.Delivering {
		return cmp.Or(d.Since, now)
	}
	return d.Since
}

// judgeMarks is for the members of a Kustomization that an undo has held Flux off.
func judgeMarks(r *model.Release) (since time.Time) {
	var names []string
	for _, v := range r.Members {
		if len(v.Undos) > 0 && flux.IsHeld(v.Rollout) {
			names, since = append(names, v.Name), model.Earliest(since, v.Undos[len(v.Undos)-1].Time)
		}
	}
	if len(names) == 0 || r.ToolState != model.Complete {
		return time.Time{}
	}
	held(r, "Flux is held off "+text.List(names, 3), flux.HeldOff(text.List(names, 3)), true)
	return since
}

func held(r *model.Release, brief, summary string, byRolltop bool) {
	if byRolltop && len(r.Causes) == 0 && len(r.Members) > 0 {
		r.NextStep = model.LiftReleaseHold
	}
	r.ToolState = model.Held
	r.Causes = append(r.Causes, model.ReleaseCause{Cause: model.Cause{ID: diagnose.SyncSuspended.ID, Brief: brief, Summary: summary}})
}

func deployName(d model.Delivery) string {
	if d.Commit() == "" {
		return "it"
	}
	return "commit " + d.Commit().Short()
}

func fail(r *model.Release, cause *diagnose.Cause, brief string) {
	summary := brief + "."
	if message := r.Delivery.Message; message != "" {
		summary = brief + ": " + diagnose.Quote(strings.Join(strings.Fields(message), " ")) + "."
	}
	if len(r.Causes) == 0 {
		r.Next, r.NextStep = diagnose.SyncFailed.Fix, model.RevertCommit
	}
	stuckFor(r, model.Cause{ID: cause.ID, Brief: brief, Summary: summary})
}

// WithoutDelivery returns a release as its members alone make it. An undo is judged so, since it changes nothing in
// what Argo CD or Flux says of Git.
func WithoutDelivery(r *model.Release) *model.Release {
	if r.ToolState == model.Complete || !r.Delivery.Seen() && r.ToolState != model.Held {
		return r
	}
	part := *r
	part.ToolState, part.Causes, part.Brief, part.Activity, part.Since = model.Complete, nil, "", "", time.Time{}
	part.Notes = slices.Clone(r.Notes)
	for _, cause := range r.Causes {
		if len(cause.Members) == 0 {
			part.Notes = append(part.Notes, cause.Summary)
		}
	}
	gatherCauses(&part)
	conclude(&part, time.Time{})
	return &part
}

var fullHash = regexp.MustCompile(`(sha\d+:)?[0-9a-f]{12,}`)

func shortenCommits(revision string) string {
	return fullHash.ReplaceAllStringFunc(revision, func(hash string) string {
		return model.Commit(hash[strings.Index(hash, ":")+1:]).Short()
	})
}
