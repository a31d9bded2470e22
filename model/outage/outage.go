// Package outage finds workloads that have begun to fail together with the same error.
package outage

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/timeline"
)

// together is how far apart two failures may begin. A crash loop takes a while to show, and its start is an estimate.
const together = 5 * time.Minute

// Witnesses returns, for each failing rollout that has one, another that fails with the same error and had not been
// deployed. No deploy of its own is then behind either. Workloads that were all just deployed prove nothing: they may
// share a bad library. verdicts has the failing ones first.
func Witnesses(verdicts []*model.Verdict) map[types.UID]model.Ref {
	byError := map[string][]*model.Verdict{}
	for _, v := range verdicts {
		if !v.State.Failing() {
			break
		}
		// A line that only says that something failed is in many programs.
		if cause := v.Causes[0]; len(logs.Words(logs.Template(cause.Log))) >= 4 {
			key := logs.Template(logs.Read(cause.Log).Message)
			byError[key] = append(byError[key], v)
		}
	}
	witnesses := map[types.UID]model.Ref{}
	for _, alike := range byError {
		slices.SortFunc(alike, func(a, b *model.Verdict) int { return a.Compare(b.Ref) })
		for _, v := range alike {
			testifies := func(other *model.Verdict) bool {
				hadWorked := other.State == model.Degraded && other.Since.Sub(other.Began()) > timeline.OneDeploy
				return other != v && hadWorked && other.Since.Sub(v.Since).Abs() <= together
			}
			if i := slices.IndexFunc(alike, testifies); i >= 0 {
				witnesses[v.UID()] = alike[i].Ref
			}
		}
	}
	return witnesses
}
