package gate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// A Manifest is what a file of -f says that a cluster should hold.
type Manifest struct {
	// Ref has no namespace if the file gives none.
	model.Ref
	// Template is nil if the file has none.
	Template *corev1.PodTemplateSpec
}

// Manifests are in the order in which they would be applied.
type Manifests []Manifest

// mismatch says how a rollout's pod template differs from its manifest's, or nothing if it does not.
func (m Manifests) mismatch(v *model.Verdict, scope store.Scope) string {
	// Of two manifests for one workload, the later is what kubectl apply leaves.
	for _, manifest := range slices.Backward(m) {
		manifest.Namespace = cmp.Or(manifest.Namespace, scope.Namespace, v.Namespace)
		if v.Is(manifest.Ref) && v.Template != nil {
			return text.List(podspec.Unmet(manifest.Template, v.Template), 3)
		}
	}
	return ""
}

// noted returns a snapshot in which each rollout that differs from its manifest says so.
func (m Manifests) noted(s *store.Snapshot) *store.Snapshot {
	noted := *s
	noted.Verdicts = slices.Clone(s.Verdicts)
	for i, v := range s.Verdicts {
		if mismatch := m.mismatch(v, s.Scope); mismatch != "" {
			annotated := *v
			annotated.Notes = append(slices.Clip(v.Notes), "The cluster does not hold what the manifest says: "+mismatch+".")
			noted.Verdicts[i] = &annotated
		}
	}
	return &noted
}

// allHeld reports whether each workload exists, and is as its manifest says.
func (m Manifests) allHeld(s *store.Snapshot) bool {
	isAbsent := func(target model.Ref) bool { return s.Find(target) == nil }
	differs := func(v *model.Verdict) bool { return m.mismatch(v, s.Scope) != "" }
	return !slices.ContainsFunc(s.Scope.Targets, isAbsent) && !slices.ContainsFunc(s.Verdicts, differs)
}
