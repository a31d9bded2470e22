package kinds

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
)

// addControllerRevisions sorts a StatefulSet's or DaemonSet's pods into revisions. current names the new one, if
// the status does, and nameOf gives the revision that a pod's hash label stands for.
func addControllerRevisions(r *model.Rollout, index Index, current string, nameOf func(hash string) string) {
	var revisions []*model.Revision
	byName := map[string]*model.Revision{}
	for _, object := range index.Revisions(r.UID()) {
		if stored, ok := object.(*appsv1.ControllerRevision); ok {
			revision := &model.Revision{Ref: refOf(model.ControllerRevision, stored), Object: stored, Number: stored.Revision, Template: index.Template(stored.UID).Template}
			revisions, byName[stored.Name] = append(revisions, revision), revision
		}
	}
	for _, pod := range index.Pods(r.UID()) {
		name := nameOf(pod.RevisionHash)
		if byName[name] == nil { // pruned, or not readable
			byName[name] = &model.Revision{Ref: model.Ref{Kind: model.ControllerRevision, Namespace: r.Namespace, Name: name}}
			revisions = append(revisions, byName[name])
		}
		byName[name].Pods = append(byName[name].Pods, pod)
	}
	SortNewestFirst(revisions)

	i := slices.IndexFunc(revisions, func(v *model.Revision) bool {
		return v.Name == current || current == "" && v.Object != nil && index.Template(v.UID()).Matches(r.Template)
	})
	if i < 0 && current == "" && r.Observed && len(revisions) > 0 {
		i = likelyNewest(r, revisions)
	}
	if i < 0 {
		r.Old = revisions
		return
	}
	r.New = revisions[i]
	r.Old = slices.Delete(revisions, i, i+1)
	r.New.Reused = len(r.Old) > 0 && r.New.Object != nil && hasComeBack(r.New, r.Old[0])
}

// hasComeBack needs more than the times of creation where those fall in one second, as they can in a script.
func hasComeBack(revision, replaced *model.Revision) bool {
	order := revision.Created().Compare(replaced.Created())
	return order < 0 || order == 0 && revision.WasRenumbered()
}

// likelyNewest finds the new revision when no stored template matches, as after an upgrade that added defaults.
func likelyNewest(r *model.Rollout, revisions []*model.Revision) int {
	if r.Reported.Updated == 0 {
		return -1
	}
	if revisions[0].Object != nil {
		return 0
	}
	// With the revisions unreadable, the one with the youngest pod is the one being rolled out.
	newest, youngest := 0, revisions[0].Pods[0]
	for i, revision := range revisions {
		for _, pod := range revision.Pods {
			if pod.Created.After(youngest.Created) {
				newest, youngest = i, pod
			}
		}
	}
	return newest
}
