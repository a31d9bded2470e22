package argocd

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
)

// Delivery implements deployers.Tool.
func (Tool) Delivery(owner model.Owner, member model.Ref, find model.FindObject) model.Delivery {
	app, status := applicationOf(owner, member, find)
	if app == nil {
		return model.Delivery{Read: status}
	}
	d := app.delivery()
	d.Read, d.Newest, d.Past = status, lists.First(app.Status.Sync.commits()), app.past()
	if history := app.Status.History; len(history) > 0 {
		d.Succeeded = history[len(history)-1].DeployedAt.Time
	}
	switch d.Held = heldFor(app, find); {
	case model.HoldNoteOf(app) != nil && !app.syncsItself():
		d.Phase, d.Since, d.Message = model.Suspended, model.HoldNoteOf(app).Time, ""
	case app.isSkipped():
		d.Phase, d.Since, d.Message = model.Suspended, model.LastEdit(app).Time, "it has the annotation skip-reconcile"
	case len(d.Held) > 0 && d.Held[len(d.Held)-1].Ref != app.ref():
		d.Note = fmt.Sprintf("Its parent app %s is still suspended, until the hold is lifted.", d.Held[len(d.Held)-1].Name)
	}
	return d
}

func (a *Application) delivery() model.Delivery {
	sync, newest := a.lastSync(), a.Status.Sync.revisions
	blocker := slices.IndexFunc(a.Status.Conditions, func(c condition) bool {
		return c.Type == "ComparisonError" || c.Type == "InvalidSpecError" || c.Type == "SyncError" && !a.hasTriedNewest()
	})
	switch {
	case sync.isRunning() && sync.RetryCount > 0:
		return about(sync.revisions(), model.Delivery{Phase: model.Retrying, Since: sync.StartedAt.Time, Message: sync.account()})
	case sync.isRunning():
		return about(sync.revisions(), model.Delivery{Phase: model.Delivering, Since: sync.StartedAt.Time, Message: sync.Message})
	case sync.hasFailed() && a.hasTriedNewest():
		return about(newest, sync.failure())
	case blocker >= 0:
		c := a.Status.Conditions[blocker]
		return about(newest, model.Delivery{Phase: model.DeliveryFailed, Since: c.LastTransitionTime.Time, Message: c.Message})
	case a.Status.Sync.Status == synced, a.hasSyncedNewest(), a.Status.Sync.Status == outOfSync && !a.hasWorkToDo():
		return about(newest, a.settled())
	case a.syncsItself() && (a.hasWorkToDo() || a.Status.Sync.Status == "" && len(a.Status.History) == 0):
		return about(newest, model.Delivery{Phase: model.Delivering, Message: "its sync has yet to begin"})
	}
	return a.awaitsPerson()
}

// settled is for an app that has nothing to deploy. A commit that changes none of its objects gets no sync.
func (a *Application) settled() model.Delivery {
	d := model.Delivery{Phase: model.Delivered}
	if sync := a.lastSync(); sync != nil {
		d.Since = sync.FinishedAt.Time
	}
	if sync := a.lastSync(); sync.hasFailed() {
		d.Note = fmt.Sprintf("The cluster is as Git says, but Argo CD's last sync, of %s, failed.", label(sync.revisions()))
	}
	return d
}

// awaitsPerson is for an app that is synced by hand, and so stands where its last sync has left it.
func (a *Application) awaitsPerson() (d model.Delivery) {
	switch sync, history := a.lastSync(), a.Status.History; {
	case sync.hasFailed():
		d = about(sync.revisions(), sync.failure())
	case len(history) > 0:
		d = about(history[len(history)-1].revisions, a.settled())
	default:
		d = a.settled()
	}
	if a.hasWorkToDo() {
		d.Note = fmt.Sprintf("Git is at %s, which Argo CD deploys once someone syncs it.", label(a.Status.Sync.revisions))
	}
	return d
}

// wrapping matches what Argo CD puts around an error on its way from one of its parts to the next.
var wrapping = regexp.MustCompile(`rpc error: code = \w+ desc = |Failed to load target state: |Manifest generation error \(cached\): |` +
	`failed to generate manifest for source \d+ of \d+: |error when \w+ "/dev/shm/\d+": `)

func about(r revisions, d model.Delivery) model.Delivery {
	d.Commits, d.Source, d.Message = r.commits(), strings.Join(r.all(), ", "), wrapping.ReplaceAllString(d.Message, "")
	return d
}

func label(r revisions) string { return cmp.Or(lists.First(r.commits()).Short(), lists.First(r.all())) }

func (o *operation) failure() model.Delivery {
	return model.Delivery{Phase: model.DeliveryFailed, Since: o.FinishedAt.Time, Message: o.account()}
}

// account adds the first object that failed to Argo CD's own message, which seldom names it.
func (o *operation) account() string {
	for _, r := range o.SyncResult.Resources {
		if (r.HookPhase == failed || r.HookPhase == errored) && !strings.Contains(o.Message, r.Message) {
			return text.Join(" ", r.HookType, r.Kind, r.Name) + ": " + r.Message
		}
	}
	return o.Message
}

func (a *Application) past() (past []model.PastDelivery) {
	if sync := a.lastSync(); sync.isRunning() {
		past = append(past, model.PastDelivery{Commit: lists.First(sync.revisions().commits()), Began: sync.StartedAt.Time})
	} else if sync.hasFailed() {
		past = append(past, model.PastDelivery{
			Commit: lists.First(sync.revisions().commits()), Began: sync.StartedAt.Time, Ended: sync.FinishedAt.Time, Failed: true,
		})
	}
	for _, h := range slices.Backward(a.Status.History) {
		past = append(past, model.PastDelivery{Commit: lists.First(h.commits()), Began: h.DeployStartedAt.Time, Ended: h.DeployedAt.Time})
	}
	return past
}
