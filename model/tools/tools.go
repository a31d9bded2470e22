// Package tools lists the tools that rolltop knows, and registers their kinds and actions when it is imported.
package tools

import (
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/canary/flagger"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/rcpair"
)

// Canaries is every canary tool, in the order in which a bare name is looked for among their workloads.
var Canaries = canary.Tools{
	argo.Tool,
	flagger.Tool,
}

func init() {
	kinds.Register(rcpair.Workload)
	plan.Register(rcpair.Workload.Kind, rcpair.Driver)
	for _, tool := range Canaries {
		kinds.Register(tool.Workload)
		kinds.Register(tool.OtherKinds...)
		plan.Register(tool.Workload.Kind, tool.Driver)
	}
}
