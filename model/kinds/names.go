package kinds

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
)

// formerGroup served most workloads until Kubernetes 1.16, and is still in manifests and in habits.
const formerGroup = "extensions"

var versionPrefix = regexp.MustCompile(`^v1((alpha|beta)\d)?(\.|$)`)

// Parse reads a kind of workload in any of kubectl's spellings, such as deploy, Deployments or deployment.v1.apps.
func Parse(word string) (model.Kind, bool) {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	return Find(versionPrefix.ReplaceAllString(group, ""), name)
}

// Find looks for a kind of workload by its group, which may be left out, and one of its names in lower case.
func Find(group, name string) (model.Kind, bool) {
	for _, d := range all {
		isNamed := name == d.Alias || name == d.Kind.Lower() || name == d.Resource
		builtInGroup := group == appsv1.GroupName || group == formerGroup
		inGroup := group == "" || group == d.Version.Group || builtInGroup && !d.Optional
		if d.HasRollouts() && isNamed && inGroup {
			return d.Kind, true
		}
	}
	return "", false
}
