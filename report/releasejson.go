package report

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/wording"
)

// Like those of a rollout, these fields are a promise to scripts.

type jsonRelease struct {
	Tool        string             `json:"tool"` // `helm`, `argocd`, `flux` or `selection`
	Namespace   safe               `json:"namespace,omitempty"`
	Name        safe               `json:"name,omitempty"` // a selection's is its label selector
	State       model.State        `json:"state"`
	Health      model.Health       `json:"health"` // no better than that of any member that the deploy changed, or that is in doubt
	Checks      []jsonGround       `json:"checks"`
	Since       time.Time          `json:"since"`
	Helm        *jsonHelm          `json:"helm,omitempty"`
	Source      safe               `json:"source,omitempty"` // the Git revision
	Sync        *jsonSync          `json:"sync,omitempty"`   // Argo CD's or Flux's own word
	Members     []jsonMember       `json:"members"`
	Edited      []safe             `json:"edited,omitempty"` // the other objects that the deploy edited, as `kind/name`
	Causes      []jsonReleaseCause `json:"causes"`
	Notes       []safe             `json:"notes,omitempty"`
	Next        safe               `json:"next,omitempty"`
	NextCommand safe               `json:"nextCommand,omitempty"`
}

type jsonHelm struct {
	Revision int  `json:"revision"`
	Status   safe `json:"status"`
}

type jsonSync struct {
	Phase   model.DeliveryPhase `json:"phase"`
	Commit  safe                `json:"commit,omitempty"`
	Message safe                `json:"message,omitempty"`
}

type jsonMember struct {
	Kind      model.Kind  `json:"kind"`
	Namespace safe        `json:"namespace"`
	Name      safe        `json:"name"`
	State     model.State `json:"state"`
	Changed   bool        `json:"changed"`          // the deploy changed its pod template
	Scaled    *jsonChange `json:"scaled,omitempty"` // the deploy changed its replicas
}

type jsonReleaseCause struct {
	ID      model.CauseID `json:"id"`
	Summary safe          `json:"summary"`
	Log     safe          `json:"log,omitempty"`
	Members []safe        `json:"members,omitempty"` // there are none for a cause in the tool's own state
}

func (r Report) jsonReleases() []jsonRelease {
	releases := []jsonRelease{}
	for _, release := range r.Releases() {
		next, command := wording.ReleaseNext(release, r.Context, r.Hints)
		entry := jsonRelease{
			Tool: wording.ReleaseTool(release), Namespace: safe(release.Namespace), Name: safe(release.Name),
			State: release.State, Since: stamp(release.Since), Source: safe(release.Source),
			Members: jsonMembers(release), Causes: jsonReleaseCauses(release), Notes: allSafe(release.AllNotes()),
			Health: release.Health, Checks: groundsJSON(release.Grounds),
			Next: safe(next), NextCommand: safe(command),
		}
		for _, ref := range release.Edited {
			entry.Edited = append(entry.Edited, safe(ref.String()))
		}
		if d := release.Delivery; d.Seen() {
			entry.Sync = &jsonSync{d.Phase, safe(d.Commit()), safe(d.Message)}
		}
		if revision := release.Revision(); revision.Number > 0 {
			entry.Helm = &jsonHelm{revision.Number, safe(revision.Status)}
		}
		releases = append(releases, entry)
	}
	return releases
}

func jsonMembers(release *model.Release) []jsonMember {
	changed := map[*model.Verdict]bool{}
	for _, v := range release.Changed {
		changed[v] = true
	}
	scaled := map[model.Ref]*jsonChange{}
	for _, member := range release.Scaled {
		scaled[member.Ref] = &changesJSON([]model.Difference{member.Replicas})[0]
	}
	members := []jsonMember{}
	for _, v := range release.Members {
		members = append(members, jsonMember{v.Kind, safe(v.Namespace), safe(v.Name), v.State, changed[v], scaled[v.Ref]})
	}
	return members
}

func jsonReleaseCauses(release *model.Release) []jsonReleaseCause {
	causes := []jsonReleaseCause{}
	for _, c := range release.Causes {
		cause := jsonReleaseCause{ID: c.ID, Summary: safe(c.Summary), Log: safe(c.Log)}
		for _, v := range c.Members {
			cause.Members = append(cause.Members, safe(v.String()))
		}
		causes = append(causes, cause)
	}
	return causes
}
