package release

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/helm"
)

// helmRecords finds each release's Secrets among those of all, going through each answer once.
type helmRecords struct {
	in      Input
	status  map[model.Query]model.Status
	secrets map[model.Owner][]model.Object
}

func newHelmRecords(in Input) *helmRecords {
	h := &helmRecords{in: in, status: map[model.Query]model.Status{}, secrets: map[model.Owner][]model.Object{}}
	h.load(helm.Need(in.Namespace).Query)
	return h
}

func (h *helmRecords) load(query model.Query) model.Status {
	if status, loaded := h.status[query]; loaded {
		return status
	}
	answer := h.in.Answers.Answer(query)
	for _, secret := range answer.Objects {
		owner := model.Owner{Tool: model.Helm, Name: secret.GetLabels()["name"], Namespace: secret.GetNamespace()}
		h.secrets[owner] = append(h.secrets[owner], secret)
	}
	h.status[query] = answer.Status
	return answer.Status
}

// withoutWorkloads returns the Helm releases that no rollout in sight belongs to.
func (h *helmRecords) withoutWorkloads(known []*model.Release) (releases []*model.Release) {
	others := maps.Clone(h.secrets)
	for _, r := range known {
		delete(others, r.Helm)
	}
	for owner := range others {
		if len(h.in.Asked) == 0 || slices.Contains(h.in.Asked, owner.Name) {
			r := newRelease(owner)
			r.Helm = owner
			if history := helm.History(owner.Name, h.secrets[owner]); len(history) > 0 && history[0].ByFlux {
				r.Tool = model.FluxHelmRelease
			}
			// Only its HelmRelease says where Flux keeps a release's Secrets.
			mayOwnThem := func(k *model.Release) bool {
				return k.Tool == r.Tool && k.Helm.Name == owner.Name && !k.Delivery.Seen()
			}
			if r.Tool != model.FluxHelmRelease || !slices.ContainsFunc(known, mayOwnThem) {
				releases = append(releases, r)
			}
		}
	}
	return releases
}

// read gives a release Helm's history, or says why it has none.
func (h *helmRecords) read(r *model.Release) {
	if !r.Helm.Exists() {
		return
	}
	need := helm.Need("")
	if h.in.Namespace != "" {
		need = helm.Need(cmp.Or(r.Helm.Namespace, h.in.Namespace))
	}
	r.Needs = append(r.Needs, need)
	status := h.load(need.Query)
	r.History = helm.History(r.Helm.Name, h.secrets[r.Helm])
	r.HelmRead, r.Provisional = status, r.Provisional || status == model.Pending
	if len(h.in.Asked) > 0 && status == model.Failed && !r.Delivery.Seen() {
		r.ToolState = model.Unknown
		r.Causes = append(r.Causes, model.ReleaseCause{Cause: model.Cause{
			ID: diagnose.HelmUnseen.ID, Brief: "Helm's state cannot be read",
			Summary: "Helm's own state cannot be read: " + h.in.Answers.Answer(need.Query).Error + ".",
		}})
	}
}
