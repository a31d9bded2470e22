package flux

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// HoldKey, as an annotation or a label with HoldValue, makes a Kustomization leave one object alone.
const (
	HoldKey   = "kustomize.toolkit.fluxcd.io/reconcile"
	HoldValue = "disabled"
)

// ReconcileKey is an annotation of a Kustomization. Each new value makes Flux reconcile it at once.
const ReconcileKey = "reconcile.fluxcd.io/requestedAt"

// KustomizationOf returns the object of an owner that is one.
func KustomizationOf(owner model.Owner) model.Ref { return placeOf(KustomizationKind, owner) }

// IsHeld reports whether a workload's Kustomization has been told to leave it alone.
func IsHeld(r *model.Rollout) bool {
	return r.Owner().Tool == model.FluxKustomization && isMarked(r.TemplateHolder(), HoldKey, HoldValue)
}

// HeldOff is the sentence for the workloads that have that mark.
func HeldOff(names string) string {
	return "Flux is held off " + names + ", so nothing from Git is deployed there."
}

func isMarked(object metav1.Object, key, value string) bool {
	return strings.EqualFold(object.GetAnnotations()[key], value) || strings.EqualFold(object.GetLabels()[key], value)
}

// unhealthy matches an object in the message of a health check: Deployment/shop/web status: 'InProgress'.
var unhealthy = regexp.MustCompile(`(\w+)/(?:([\w.-]+)/)?([\w.:-]+) status: `)

// KustomizeController implements deployers.Tool for a Kustomization.
type KustomizeController struct{ program }

// Delivery implements deployers.Tool.
func (KustomizeController) Delivery(owner model.Owner, _ model.Ref, find model.FindObject) model.Delivery {
	object, status := find(placeOf(KustomizationKind, owner))
	k, isSeen := object.(*Kustomization)
	if !isSeen {
		return model.Delivery{Read: status}
	}
	applied := k.Status.LastAppliedRevision
	attempted := cmp.Or(k.Status.LastAttemptedRevision, applied)
	d := k.phase()
	d.Read, d.Source, d.Commits, d.Past = status, applied, model.CommitsIn(attempted), k.past()
	if attempted != applied {
		d.Source = attempted + " (attempted)"
	} else {
		d.Commits = append(d.Commits, model.CommitsIn(k.Status.LastAppliedOriginRevision)...)
	}
	asked, _ := time.Parse(time.RFC3339Nano, k.Status.LastHandledReconcileAt) // it may be any token
	d.Newest, d.Looked = d.Commit(), model.Latest(asked, k.Status.Conditions.of("Ready").LastTransitionTime.Add(-time.Second))
	if ready := k.Status.Conditions.of("Ready"); ready.Reason == "HealthCheckFailed" {
		for _, named := range unhealthy.FindAllStringSubmatch(ready.Message, -1) {
			d.Unhealthy = append(d.Unhealthy, model.Ref{Kind: model.Kind(named[1]), Namespace: named[2], Name: named[3]})
		}
	}
	if i := slices.IndexFunc(k.Status.History, reconciled.succeeded); i >= 0 {
		d.Succeeded = k.Status.History[i].LastReconciled.Time
	}
	if d.Phase == model.Delivering && attempted != applied {
		d.Past = slices.Insert(d.Past, 0, model.PastDelivery{Commit: d.Commit(), Began: d.Since})
	}
	return d
}

// phase looks past Ready, which turns Unknown during every reconcile, even one that only repeats the last.
func (k *Kustomization) phase() model.Delivery {
	d, last := k.Status.Conditions.phase(k.Generation), lists.First(k.Status.History)
	repeats := !d.IsDue() && k.Status.Conditions.of("Ready").Status == metav1.ConditionUnknown
	switch attempted := k.Status.LastAttemptedRevision; {
	case k.Spec.Suspend:
		return model.Delivery{Phase: model.Suspended, Since: model.LastEdit(k).Time}
	case repeats && last.Metadata.Revision == attempted && attempted != "" && !last.succeeded():
		return model.Delivery{Phase: model.DeliveryFailed, Since: last.LastReconciled.Time, Message: last.LastReconciledStatus + "; it is trying again"}
	case repeats && attempted == k.Status.LastAppliedRevision && attempted != "", d.Phase == model.Delivered:
		return model.Delivery{Phase: model.Delivered, Since: last.FirstReconciled.Time}
	}
	return d
}

// past counts a set of manifests twice if it was applied again later, as after a revert.
func (k *Kustomization) past() (past []model.PastDelivery) {
	for _, entry := range k.Status.History {
		commit := lists.First(model.CommitsIn(entry.Metadata.Revision, entry.Metadata.OriginRevision))
		past = append(past, model.PastDelivery{Commit: commit, Ended: entry.FirstReconciled.Time, Failed: !entry.succeeded()})
		if entry.LastReconciled.After(entry.FirstReconciled.Time) {
			past = append(past, model.PastDelivery{Commit: commit, Ended: entry.LastReconciled.Time, Failed: !entry.succeeded(), Repeated: true})
		}
	}
	slices.SortStableFunc(past, func(a, b model.PastDelivery) int { return b.Ended.Compare(a.Ended) })
	return past
}

// Reversion gives no command and no switch, since the hold on the workload itself takes no further right.
func (KustomizeController) Reversion(r *model.Rollout, find model.FindObject) model.Reversion {
	const apply = "kustomize.toolkit.fluxcd.io/ssa"
	if IsHeld(r) {
		return model.WillNotRevert("it is held off this workload")
	}
	if isMarked(r.TemplateHolder(), apply, "Ignore") || isMarked(r.TemplateHolder(), apply, "IfNotPresent") {
		return model.WillNotRevert("the workload is marked as one that it does not update")
	}
	object, _ := find(placeOf(KustomizationKind, r.Owner()))
	switch k, isSeen := object.(*Kustomization); {
	case !isSeen:
		return model.MayRevert(nil)
	case k.Spec.Suspend:
		return model.WillNotRevert("it is suspended")
	case k.phase().Phase == model.DeliveryFailed:
		return model.WillRevert("it tries again every " + cmp.Or(k.Spec.RetryInterval, k.Spec.Interval) + ", and at any commit")
	default:
		return model.WillRevert("it reconciles every " + k.Spec.Interval + ", and at any commit")
	}
}
