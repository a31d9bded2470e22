package cli

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// parseTargets reads every way in which kubectl names workloads, and bare names. A kind alone means all of that kind.
func parseTargets(arguments []string) (targets []model.Ref, only model.Kind, err error) {
	if len(arguments) > 0 {
		if kind, ok := kinds.Parse(arguments[0]); ok && !isLikelyName(kind, arguments) {
			only, arguments = kind, arguments[1:]
		}
	}
	for _, argument := range arguments {
		target := model.Ref{Kind: only, Name: argument}
		if word, name, ok := strings.Cut(argument, "/"); ok {
			kind, known := kinds.Parse(word)
			if !known {
				return nil, "", usage("%q is not a kind that has rollouts.\nUse deployment, statefulset, daemonset, "+
					"replicationcontroller, rollout, canary or release; a namespace goes after -n", word)
			}
			target = model.Ref{Kind: kind, Name: name}
		}
		// Names are always lower case, so nothing is lost by taking one that is not.
		target.Name = strings.ToLower(target.Name)
		if len(validation.IsDNS1123Subdomain(target.Name)) > 0 {
			return nil, "", usage("%q is not the name of a workload.\nWrite it as deployment/web, or just web",
				argument)
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	if len(targets) > 0 {
		only = ""
	}
	return targets, only, nil
}

// isLikelyName is true of the singular of a custom kind on its own. Workloads are called rollout or canary too.
func isLikelyName(kind model.Kind, arguments []string) bool {
	return kinds.Of(kind).Optional && len(arguments) == 1 && arguments[0] == kind.Lower()
}
