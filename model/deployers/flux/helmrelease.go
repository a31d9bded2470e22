package flux

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// HelmController implements deployers.Tool for a HelmRelease.
type HelmController struct{ program }

// Delivery takes the commit from the chart's version, or else from the Kustomization that deploys the HelmRelease.
func (HelmController) Delivery(owner model.Owner, _ model.Ref, find model.FindObject) model.Delivery {
	object, status := find(placeOf(HelmReleaseKind, owner))
	h, isSeen := object.(*HelmRelease)
	if !isSeen {
		return model.Delivery{Read: status}
	}
	d := h.phase()
	d.Read, d.HelmNamespace, d.Commits = status, h.Status.StorageNamespace, model.CommitsIn(h.Status.LastAttemptedRevision)
	for _, revision := range h.Status.History {
		if revision.Status.Succeeded() {
			d.Succeeded = model.Latest(d.Succeeded, revision.LastDeployed.Time)
		}
		if commit := lists.First(model.CommitsIn(revision.ChartVersion)); commit != "" {
			d.Past = append(d.Past, model.PastDelivery{Commit: commit, Began: revision.LastDeployed.Time, Failed: revision.Status == model.HelmFailed})
		}
	}
	if d.Phase == model.Delivered {
		d.DueUntil = h.valuesDue(find)
	}
	if !h.Spec.Suspend { // or it has not looked
		d.Newest = d.Commit()
	}
	if parent := model.OwnerOf(HelmReleaseKind, h); parent.Tool == model.FluxKustomization && len(d.Commits) == 0 {
		d.Parent = new(KustomizeController{}.Delivery(parent, model.Ref{}, find))
		d.Commits, d.Newest, d.Past = d.Parent.Commits, "", d.Parent.Past
		object, _ := find(placeOf(KustomizationKind, parent))
		if k, isSeen := object.(*Kustomization); isSeen {
			d.Newest, d.Past = k.lastWritten(), k.handedOn(d.Past)
		}
		if d.Parent.Read == model.Pending {
			d.Read = model.Pending
		}
		if d.Phase == model.Delivered && d.Parent.Phase != model.Delivered { // the commit may not have reached it
			d.Commits = nil
		}
	}
	d.Source = string(d.Commit())
	// flux resume leaves the mark, by which its Kustomization would pass over it for good.
	if note := model.HoldNoteOf(h); note != nil && (h.Spec.Suspend || isMarked(h, HoldKey, HoldValue)) {
		d.Phase, d.Since, d.Message, d.Held = model.Suspended, note.Time, "", []model.Switch{h.holdSwitch()}
	}
	return d
}

// handedOn gives a Kustomization's deploys the times of its HelmRelease's. Unless it waits, those begin as its own end.
func (k *Kustomization) handedOn(own []model.PastDelivery) []model.PastDelivery {
	if k.Spec.Wait {
		return own
	}
	past := slices.Clone(own)
	for i, each := range past {
		past[i].Began, past[i].Ended = cmp.Or(each.Ended, each.Began), time.Time{}
	}
	return past
}

// lastWritten is the last commit that has reached a Kustomization's objects. Flux calls a commit attempted before it
// writes them, and applied only once they are healthy, which a suspended HelmRelease may never be.
func (k *Kustomization) lastWritten() model.Commit {
	status := k.Status
	revision := cmp.Or(status.LastAttemptedRevision, status.LastAppliedRevision)
	checksHealth := status.Conditions.of("Ready").Reason == "HealthCheckFailed" || strings.Contains(status.Conditions.of("Healthy").Message, revision)
	if revision != status.LastAppliedRevision && !checksHealth {
		before := lists.First(lists.Filter(status.History, func(r reconciled) bool { return r.Metadata.Revision != revision }))
		revision = cmp.Or(before.Metadata.Revision, status.LastAppliedRevision)
	}
	return lists.First(model.CommitsIn(revision))
}

// valuesDue says by when Flux will have seen values that were written since its last upgrade, or is zero.
// It does not watch them.
func (h *HelmRelease) valuesDue(find model.FindObject) (due time.Time) {
	interval, _ := time.ParseDuration(h.Spec.Interval) // the API server has checked it
	for _, source := range h.Spec.ValuesFrom {
		values, _ := find(model.Ref{Kind: source.Kind, Namespace: h.Namespace, Name: source.Name})
		if values != nil && model.LastEdit(values).Time.After(lists.First(h.Status.History).LastDeployed.Time) {
			due = model.Latest(due, model.LastEdit(values).Time.Add(interval+interval/10+5*time.Second)) // with its jitter
		}
	}
	return due
}

// holdSwitch holds its Kustomization off it too where Git says suspend: false, since that would end the suspension.
func (h *HelmRelease) holdSwitch() model.Switch {
	const suspend = "/spec/suspend"
	s := model.Switch{
		Ref: model.Ref{Kind: HelmReleaseKind, Namespace: h.Namespace, Name: h.Name}, Settings: map[string]json.RawMessage{suspend: json.RawMessage("true")},
	}
	isFromGit := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kustomize-controller" && model.OwnsSuspension(entry)
	}
	parent := model.OwnerOf(HelmReleaseKind, h)
	if parent.Tool == model.FluxKustomization && (slices.ContainsFunc(h.ManagedFields, isFromGit) || model.HoldNoteOf(h) != nil && isMarked(h, HoldKey, HoldValue)) {
		s.Settings["/metadata/annotations/"+strings.ReplaceAll(HoldKey, "/", "~1")] = json.RawMessage(strconv.Quote(HoldValue))
		s.LeftToParent, s.Parent = suspend, KustomizationOf(parent)
	}
	return s
}

func (h *HelmRelease) phase() model.Delivery {
	all := h.Status.Conditions
	d, released := all.phase(h.Generation), all.of("Released")
	if released.Status == metav1.ConditionFalse && d.Phase == model.DeliveryFailed { // Ready may tell only of the rollback
		d.Message = released.Message
	}
	switch {
	case h.Spec.Suspend:
		return model.Delivery{Phase: model.Suspended, Since: model.LastEdit(h).Time}
	case all.holds("Remediated") && d.Phase == model.DeliveryFailed:
		d.Phase = model.RolledBack
	}
	return d
}

// triesAgain reports whether an upgrade that fails, or has failed, is followed by another.
func (h *HelmRelease) triesAgain() bool {
	upgrade := h.Spec.Upgrade
	hasTriesLeft := upgrade.Remediation.Retries != 0 && !h.Status.Conditions.holds("Stalled")
	return hasTriesLeft || upgrade.Strategy.Name == "RetryOnFailure"
}

// Reversion implements deployers.Tool.
func (HelmController) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	place := placeOf(HelmReleaseKind, r.Owner())
	// A parent Kustomization removes what a manager called kubectl-… has set.
	stop := []string{place.Kubectl("patch", "helmrelease", place.Name, "--type=merge", "--field-manager=flux-client-side-apply",
		"-p", `{"spec":{"suspend":true}}`).In("")}
	object, _ := find(place)
	h, isSeen := object.(*HelmRelease)
	if !isSeen {
		return model.MayRevert(stop)
	}
	reversion := h.reversion()
	reversion.Stop, reversion.Hold = stop, []model.Switch{h.holdSwitch()}
	return reversion
}

func (h *HelmRelease) reversion() model.Reversion {
	correctsDrift := h.Spec.DriftDetection.Mode == "enabled"
	helmFailed := lists.First(h.Status.History).Status == model.HelmFailed
	switch phase := h.phase().Phase; {
	case phase == model.Suspended:
		return model.WillNotRevert("it is suspended")
	case phase.HasFailed() && h.triesAgain():
		return model.WillRevert("its upgrade has failed, and it tries that again")
	case phase.HasFailed() && (helmFailed || phase == model.RolledBack):
		return model.WillNotRevert("it has given up on this upgrade, so a change lasts until the next one")
	case correctsDrift:
		return model.WillRevert("it corrects drift every " + h.Spec.Interval)
	case phase == model.Delivering && h.triesAgain():
		return model.Reversion{Likelihood: model.May, Because: "its upgrade is not over, and it tries again if that fails"}
	}
	return model.WillNotRevert("it corrects no drift, so a change lasts until its next upgrade")
}
