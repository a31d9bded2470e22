package flux

import (
	"encoding/json"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// SuspendPath is true in an object that Flux leaves alone.
const SuspendPath = "/spec/suspend"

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
			d.Past = append(d.Past, model.PastDelivery{Commit: commit, Began: revision.LastDeployed.Time})
		}
	}
	d.Newest = d.Commit()
	if parent := model.OwnerOf(HelmReleaseKind, h); parent.Tool == model.FluxKustomization && len(d.Commits) == 0 {
		d.Parent = new(KustomizeController{}.Delivery(parent, model.Ref{}, find))
		d.Commits, d.Newest, d.Past = d.Parent.Commits, d.Parent.Newest, d.Parent.Past
		if d.Parent.Read == model.Pending {
			d.Read = model.Pending
		}
		if d.Phase == model.Delivered && d.Parent.Phase != model.Delivered { // the commit may not have reached it
			d.Commits = nil
		}
	}
	d.Source = string(d.Commit())
	if note := model.HoldNoteOf(h); note != nil && h.Spec.Suspend {
		d.Since, d.Held = note.Time, []model.Ref{placeOf(HelmReleaseKind, owner)}
	}
	return d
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
	settings := map[string]json.RawMessage{SuspendPath: json.RawMessage("true")}
	if model.OwnerOf(HelmReleaseKind, h).Tool == model.FluxKustomization { // Git may say suspend: false
		settings["/metadata/annotations/"+strings.ReplaceAll(HoldKey, "/", "~1")] = json.RawMessage(strconv.Quote(HoldValue))
	}
	reversion.Stop, reversion.Hold = stop, []model.Switch{{Ref: place, Settings: settings}}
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
