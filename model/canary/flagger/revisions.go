package flagger

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
)

const (
	// idAnnotation makes each promotion a new revision of the primary.
	idAnnotation = "flagger-id"
	// scaleToZeroSelector is how Flagger scales a DaemonSet to zero.
	scaleToZeroSelector = "flagger.app/scale-to-zero"
)

func withoutMarks(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	if template == nil {
		return nil
	}
	bare := *template
	bare.Annotations = without(bare.Annotations, idAnnotation)
	bare.Spec.NodeSelector = without(bare.Spec.NodeSelector, scaleToZeroSelector)
	return &bare
}

func without(all map[string]string, key string) map[string]string {
	rest := maps.Clone(all)
	delete(rest, key)
	return rest
}

// fingerprintOf is the same for a template and for Flagger's copy of it, in which labels and config have other names.
func fingerprintOf(template *corev1.PodTemplateSpec) string {
	bare := withoutMarks(template)
	isOfFlux := func(key, _ string) bool { return strings.Contains(key, "toolkit.fluxcd.io") }
	bare.Labels = without(bare.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	maps.DeleteFunc(bare.Labels, isOfFlux)
	maps.DeleteFunc(bare.Annotations, isOfFlux)
	encoded, _ := json.Marshal(bare) // API types always encode
	fingerprint := []string{strings.ReplaceAll(string(encoded), primarySuffix+`"`, `"`)}
	// In these the suffix is the user's own, as in DB_HOST=db-primary.
	for _, c := range podspec.Containers(&bare.Spec) {
		fingerprint = slices.Concat(fingerprint, []string{c.Image}, c.Command, c.Args)
		for _, variable := range c.Env {
			fingerprint = append(fingerprint, variable.Value)
		}
	}
	return strings.Join(fingerprint, "\n")
}

// revisionFingerprint is empty for a revision whose template is unseen.
func revisionFingerprint(revision *model.Revision, index kinds.Index) string {
	if revision.Template == nil {
		return ""
	}
	kept := index.Template(revision.UID())
	if kept.Fingerprint == "" {
		kept.Fingerprint = fingerprintOf(revision.Template)
	}
	return kept.Fingerprint
}

// A targetRelease is one of the target's templates, with the pods that run it in either workload.
type targetRelease struct {
	*model.Revision
	fingerprint string
}

func (f targetRelease) takePodsOf(other *model.Revision) {
	f.Pods = slices.Concat(f.Pods, other.Pods)
	if own := f.Scale; own != nil && other.Scale != nil {
		f.Scale = &model.Scale{
			Wanted: own.Wanted + other.Scale.Wanted, Reported: sumOf(own.Reported, other.Scale.Reported),
			Observed: own.Observed && other.Scale.Observed,
		}
	}
}

func newRelease(revision *model.Revision, index kinds.Index) targetRelease {
	copied := *revision
	copied.Template = withoutMarks(revision.Template)
	return targetRelease{&copied, revisionFingerprint(revision, index)}
}

// releasesOf returns a target's releases, newest first. A DaemonSet has two revisions for each, one of them switched off.
func releasesOf(target *model.Rollout, index kinds.Index) (releases []targetRelease) {
	if target == nil {
		return nil
	}
	for _, revision := range target.Revisions() {
		release := newRelease(revision, index)
		twin := slices.IndexFunc(releases, func(other targetRelease) bool { return other.fingerprint == release.fingerprint })
		switch {
		case twin < 0 || release.fingerprint == "" || !target.OnePerNode:
			releases = append(releases, release)
		case release.Created().Before(releases[twin].Created()):
			release.takePodsOf(releases[twin].Revision)
			releases[twin] = release
		default:
			releases[twin].takePodsOf(revision)
		}
	}
	if target.OnePerNode && len(releases) > 0 {
		releases[0].Reused = len(releases) > 1 && releases[0].Created().Before(releases[1].Created())
	}
	return releases
}

// joinRevisions counts the primary's pods to the revisions of the target that they were copied from, so that a
// release keeps its name and number when it is promoted.
func joinRevisions(r *model.Rollout, run analysisRun, index kinds.Index) {
	releases, primary := run.releases, cmp.Or(run.primary, &model.Rollout{})
	if run.target != nil && run.target.New != nil {
		r.New = releases[0].Revision
	}
	for _, copied := range primary.Revisions() {
		if copied != primary.New && !copied.Live() {
			continue
		}
		release := newRelease(copied, index)
		// When only config has changed, old and new have the same template.
		isPromoted := copied == primary.New && !run.stage.precedesPromotion()
		source := slices.IndexFunc(releases, func(other targetRelease) bool {
			return other.fingerprint == release.fingerprint && other.fingerprint != "" && (isPromoted || other.Revision != r.New)
		})
		if source >= 0 {
			release = releases[source]
			release.takePodsOf(copied)
		} else {
			release.Number, release.Reused, release.Formerly = 0, false, ""
			if release.fingerprint == run.deployedFingerprint {
				release.Template = r.Template
			}
			releases = append(releases, release)
		}
		if copied == primary.New && run.stage == resting {
			r.New, r.Template = release.Revision, cmp.Or(release.Template, r.Template)
		}
	}
	for _, release := range releases {
		if release.Revision != r.New {
			r.Old = append(r.Old, release.Revision)
		}
	}
	kinds.SortNewestFirst(r.Old)
}

// stableRevision is the revision that the primary runs, or during a promotion the one that it is leaving.
func stableRevision(r *model.Rollout, index kinds.Index) *model.Revision {
	if r.Primary == nil {
		return nil
	}
	for _, copied := range r.Primary.Revisions() {
		isItsSource := func(old *model.Revision) bool {
			return old.Ref == copied.Ref || copied.Template != nil && revisionFingerprint(old, index) == revisionFingerprint(copied, index)
		}
		if i := slices.IndexFunc(r.Old, isItsSource); i >= 0 && (copied == r.Primary.New || copied.Live()) {
			return r.Old[i]
		}
	}
	return nil
}
