// Package argo is all that rolltop knows of Argo Rollouts: its resources, how they become a rollout, its rules
// and its actions.
package argo

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/kinds"
)

// The kinds of Argo Rollouts that rolltop reads.
const (
	RolloutKind     model.Kind = "Rollout.argoproj.io"
	AnalysisRunKind model.Kind = "AnalysisRun.argoproj.io"
)

const toolName = "Argo Rollouts"

var version = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}

// Tool is Argo Rollouts.
var Tool = canary.Tool{
	Workload: kinds.Definition{
		Kind: RolloutKind, Version: version, Resource: "rollouts", Optional: true,
		Object: &Rollout{}, List: &model.CustomList[Rollout]{},
		Alias: "ro", Prefix: "ro", Revisions: model.ReplicaSet, StrategyField: "strategy",
		Traits: model.Traits{Surges: true, Pausable: true, RevisionsOwnPods: true, OwnController: true, Promotable: true},
		Build:  kinds.Builder(build), Uses: uses, MayUse: mayUse, ReadEvents: readEvents,
		BareTemplate: bareTemplate, HashLabel: HashLabel,
	},
	OtherKinds: []kinds.Definition{{
		Kind: AnalysisRunKind, Version: version, Resource: "analysisruns", Optional: true, Owned: true,
		Object: &AnalysisRun{}, List: &model.CustomList[AnalysisRun]{},
	}},
	Rules:  canary.Rules{canary.WhyAborted: aborted, canary.Unobserved: unobserved, canary.Idle: idle},
	Driver: driver,
}
