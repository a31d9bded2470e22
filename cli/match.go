package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/cli/manifest"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
)

// expectations are what the manifests of -f say that the cluster should hold.
type expectations []manifest.Workload

// inNamespace gives a namespace to those that have none, as kubectl apply would.
func (e expectations) inNamespace(namespace string) expectations {
	placed := slices.Clone(e)
	for i := range placed {
		if placed[i].Namespace == "" {
			placed[i].Namespace = namespace
		}
	}
	return placed
}

// mismatch says how a rollout's images differ from its manifest's, or nothing if they do not.
func (e expectations) mismatch(v *model.Verdict) string {
	// Of two manifests for one workload, the later is what kubectl apply leaves.
	for _, workload := range slices.Backward(e) {
		if workload.Namespace == "" {
			workload.Namespace = v.Namespace
		}
		if v.Is(workload.Ref) && v.Template != nil {
			return imageDifferences(workload.Images, v)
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

// noted returns a report in which each rollout that differs from its manifest says so.
func (e expectations) noted(result report.Report) report.Report {
	result.Verdicts = slices.Clone(result.Verdicts)
	for i, v := range result.Verdicts {
		if mismatch := e.mismatch(v); mismatch != "" {
			annotated := *v
			annotated.Notes = append(slices.Clip(v.Notes), mismatchNote(mismatch))
			result.Verdicts[i] = &annotated
		}
	}
	return result
}

func mismatchNote(mismatch string) string {
	return "The cluster does not hold what the manifest says: " + mismatch + ". --match waits until it does."
}

func (e expectations) allHeld(verdicts []*model.Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v *model.Verdict) bool { return e.mismatch(v) != "" })
}
