package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// A Manifest is what a file of -f says that a cluster should hold.
type Manifest struct {
	// Ref has no namespace if the file gives none.
	model.Ref
	// Images are by container name.
	Images map[string]string
}

// Manifests are in the order in which they would be applied.
type Manifests []Manifest

// mismatch says how a rollout's images differ from its manifest's, or nothing if they do not.
func (m Manifests) mismatch(v *model.Verdict, scope store.Scope) string {
	// Of two manifests for one workload, the later is what kubectl apply leaves.
	for _, manifest := range slices.Backward(m) {
		manifest.Namespace = cmp.Or(manifest.Namespace, scope.Namespace, v.Namespace)
		if v.Is(manifest.Ref) && v.Template != nil {
			return imageDifferences(manifest.Images, v)
		}
	}
	return ""
}

func imageDifferences(wanted map[string]string, v *model.Verdict) string {
	held := map[string]string{}
	for _, container := range slices.Concat(v.Template.Spec.InitContainers, v.Template.Spec.Containers) {
		held[container.Name] = container.Image
	}
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		image, exists := held[name]
		pinned := strings.HasPrefix(image, wanted[name]+"@") // as a webhook may do
		switch {
		case wanted[name] == "" || image == wanted[name] || pinned:
		case exists:
			differences = append(differences, fmt.Sprintf("%s has image %s, not %s", name, image, wanted[name]))
		default:
			differences = append(differences, "it has no container "+name)
		}
	}
	return text.List(differences, 3)
}

// noted returns a snapshot in which each rollout that differs from its manifest says so.
func (m Manifests) noted(s *store.Snapshot) *store.Snapshot {
	noted := *s
	noted.Verdicts = slices.Clone(s.Verdicts)
	for i, v := range s.Verdicts {
		if mismatch := m.mismatch(v, s.Scope); mismatch != "" {
			annotated := *v
			annotated.Notes = append(slices.Clip(v.Notes), mismatchNote(mismatch))
			noted.Verdicts[i] = &annotated
		}
	}
	return &noted
}

func mismatchNote(mismatch string) string {
	return "The cluster does not hold what the manifest says: " + mismatch + ". --match waits until it does."
}

func (m Manifests) allHeld(s *store.Snapshot) bool {
	return !slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return m.mismatch(v, s.Scope) != "" })
}
