package helm

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A Release is the revisions that Helm keeps, newest first. It is never empty.
type Release struct {
	model.Owner
	Revisions []*Revision
}

// Current is the newest revision, whatever became of it.
func (r *Release) Current() *Revision { return r.Revisions[0] }

// Deployed is the revision that Helm takes to be in the cluster, and works out its next upgrade from.
func (r *Release) Deployed() *Revision {
	for _, revision := range r.Revisions {
		if revision.Status == model.HelmDeployed {
			return revision
		}
	}
	return r.Current()
}

// Rendered returns the chart's template that a live one came from, or nil if no revision has it.
// A live template has more: defaults, and what others have added. So it is the fullest one that contradicts nothing.
func (r *Release) Rendered(workload model.Ref, live *corev1.PodTemplateSpec) (best *corev1.PodTemplateSpec) {
	if live == nil {
		return nil
	}
	whole := treeOf(live)
	for _, revision := range r.Revisions {
		rendered := revision.Template(workload)
		isFuller := rendered != nil && (best == nil || rendered.Size() > best.Size())
		if isFuller && isPartOf(treeOf(rendered), whole) {
			best = rendered
		}
	}
	return best
}

// A tree is decoded JSON.
type tree = any

func treeOf(template *corev1.PodTemplateSpec) (t tree) {
	encoded, _ := json.Marshal(template) // API types always encode
	_ = json.Unmarshal(encoded, &t)
	return t
}

func isPartOf(part, whole tree) bool {
	switch part := part.(type) {
	case nil:
		return true
	case map[string]tree:
		fields, _ := whole.(map[string]tree)
		for key, value := range part {
			if !isPartOf(value, fields[key]) {
				return false
			}
		}
		return true
	case []tree:
		items, _ := whole.([]tree)
		if len(part) > 0 && !isObject(part[0]) { // a command line with more words is another one
			return slices.Equal(part, items)
		}
		return !slices.ContainsFunc(part, func(wanted tree) bool {
			return !slices.ContainsFunc(items, func(item tree) bool { return isPartOf(wanted, item) })
		})
	}
	return part == whole
}

func isObject(t tree) bool {
	_, ok := t.(map[string]tree)
	return ok
}

// Matching returns the newest revision that Helm finished and that deploys a live template, or nil.
func (r *Release) Matching(workload model.Ref, live *corev1.PodTemplateSpec) *Revision {
	rendered := r.Rendered(workload, live)
	for _, revision := range r.Revisions {
		deploysIt := rendered != nil && podspec.SameTemplate(revision.Template(workload), rendered)
		if deploysIt && revision.Status.Succeeded() {
			return revision
		}
	}
	return nil
}

// Leftovers returns the fields that Helm would leave behind at its next upgrade, if a workload were given an earlier
// revision's template by other means. Without server-side apply, it removes only what its last manifest had.
func (r *Release) Leftovers(workload model.Ref, earlier *Revision) []model.Difference {
	if r.Deployed().ServerSide {
		return nil
	}
	changes := podspec.Diff(r.Deployed().Template(workload), earlier.Template(workload), podspec.Masked)
	return slices.DeleteFunc(changes, func(change model.Difference) bool { return change.From != "" })
}
