// Package flagger is all that rolltop knows of Flagger: its resource, how that and its two workloads become one
// rollout, its rules and its actions.
package flagger

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/kinds"
)

// CanaryKind is that of Flagger's resource.
const CanaryKind model.Kind = "Canary.flagger.app"

const toolName = "Flagger"

var version = schema.GroupVersion{Group: "flagger.app", Version: "v1beta1"}

// Tool is Flagger.
var Tool = canary.Tool{
	Workload: kinds.Definition{
		Kind: CanaryKind, Version: version, Resource: "canaries", Optional: true,
		Object: &Canary{}, List: &model.CustomList[Canary]{},
		Alias: "canary", Prefix: "canary", Traits: model.Traits{PromotesByCopy: true},
		Build: kinds.Builder(build), Uses: uses, MayUse: hasMark, UsesUnmarked: true, ReadEvents: readEvents,
	},
	Rules:  canary.Rules{canary.WhyAborted: givenUp, canary.Idle: idle, canary.WhyWaiting: waiting},
	Unseen: canaryUnseen,
	Notes:  notes,
	Driver: driver,
}
