package release

import (
	"regexp"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
)

const (
	// mostSources bounds the requests, of which each release takes one. Trouble comes first, and then the latest.
	mostSources = 10
	// sourceMatters is how long after a good deploy its commit is worth a request.
	sourceMatters = time.Hour
)

// readSources gives releases the Git revision that their Application or Kustomization has deployed.
func readSources(releases []*model.Release, in Input) {
	read := 0
	for _, r := range releases {
		inGit := r.Tool == model.ArgoCD || r.Tool == model.FluxKustomization
		ofInterest := len(in.Asked) > 0 || r.State != model.Complete || in.Now.Sub(r.Since) < sourceMatters
		if inGit && ofInterest && read < mostSources {
			readSource(r, in.Answers)
			read++
		}
	}
}

func readSource(r *model.Release, answers model.Answers) {
	for _, place := range r.Settings() {
		need := model.NeedObjects(place)
		r.Needs = append(r.Needs, need)
		answer := answers.Answer(need.Query)
		if len(answer.Objects) == 1 { // of several with one name, none is known to be the owner
			r.Source = shortenCommits(deployedRevision(answer.Objects[0]))
		}
		r.Provisional = answer.Status == model.Pending
		mayBeElsewhere := answer.Status.Seen() && len(answer.Objects) == 0
		if !mayBeElsewhere {
			return
		}
	}
}

func deployedRevision(settings model.Object) string {
	switch settings := settings.(type) {
	case *model.Application:
		// sync.revision is what Argo CD has compared the cluster with, which it may never have deployed.
		if history := settings.Status.History; len(history) > 0 {
			return history[len(history)-1].Revision
		}
	case *model.Kustomization:
		applied, attempted := settings.Status.LastAppliedRevision, settings.Status.LastAttemptedRevision
		if attempted != "" && attempted != applied {
			return attempted + " (attempted)"
		}
		return applied
	}
	return ""
}

var fullHash = regexp.MustCompile(`(sha\d+:)?[0-9a-f]{40,}`)

func shortenCommits(revision string) string {
	const short = 7
	return fullHash.ReplaceAllStringFunc(revision, func(hash string) string {
		return hash[strings.Index(hash, ":")+1:][:short]
	})
}
