package main

import (
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/text"
)

const causesIntroduction = `# Causes

<!-- Written by go run ./docs/generate, from the declarations beside the rules. -->

Every cause has an id, which is in the JSON and on the why pane. Ids never change. The tables follow a pod's life, and
for each container the earliest cause hides the later ones. If two containers crash, the one that the release changed
comes first. Faults of one kind are told together, unless different things are to blame, such as two nodes.

## Graces

A fault that may heal gets some time, called its grace. The rollout is progressing during the grace, and stuck or
degraded after it. The tables give each cause's usual grace first, then those that take its place, then what can
lengthen it. Graces run from the objects' own timestamps, so one
status call and a long watch agree. There is no grace once the Lease of the scheduler or the controller-manager shows
that it has stopped. When a full quota has room again, the controller gets a new grace in which to create its pods.

A grace runs from the first failure, and a later success ends the fault: a volume that has attached, a pull that is
downloading, a Secret that has come. A pod that was starting when its node went down counts as the node's fault.

A container that has never been ready gets more time while its log shows progress. That means lines which count towards
an end, such as "3 of 8" or "40%", for up to an hour, or which tell of new work, such as loading or migrating, for up to
10 minutes. A minute of silence, an error or a retry ends it. The logs of at most three pods are read, and the
other pods are judged as those are.

Silence is no proof. A start that is overdue, with no fault in its probe or its log, stays progressing and turns
suspect. No undo is advised for it. It fails once a budget that its owner declared has run out: a startup probe, or the
progress deadline.

A DaemonSet is judged on the nodes that its controller counts. A node that is down is only a note, unless it uses up
maxUnavailable in a rollout, or the DaemonSet tolerates every taint.

Some things leave no timestamp, such as a controller's lag after a scaling. rolltop looks at those again a second
later before they count.
`

var stages = map[diagnose.Stage]struct{ title, note string }{
	diagnose.Controlling: {title: "No one is acting"},
	diagnose.Creating:    {title: "The pod cannot be created"},
	diagnose.Placing:     {title: "It cannot be placed"},
	diagnose.Starting:    {title: "It cannot start"},
	diagnose.Running: {"It does not stay up", `One failure is forgiven, and a second within 10 minutes is a loop. A loop counts until the container has outlasted
its last run by half, plus 10 to 60 seconds.`},
	diagnose.GettingReady: {title: "It never counts as ready"},
	diagnose.Leaving: {
		"The old will not leave",
		"These count only where the replacement has to wait: Recreate, a StatefulSet, or a DaemonSet without surge.",
	},
	diagnose.Serving:   {"It is ready, but broken", "[Checks and thresholds](checks.md) says what counts as evidence."},
	diagnose.Releasing: {"A canary or Helm has not finished", "Helm's are causes of a [release](../diagnosis.md#helms-own-state), not of one workload."},
	diagnose.Resting:   {title: "It waits on purpose, or is fine"},
	diagnose.Seeing:    {title: "It cannot be seen"},
}

var lastingStates = map[diagnose.Effect]model.State{
	diagnose.Remarks: model.Complete, diagnose.Waits: model.Progressing, diagnose.Holds: model.Held,
	diagnose.Obscures: model.Unknown,
}

func causeReference() string {
	var page strings.Builder
	page.WriteString(causesIntroduction)
	causes := rules.Causes()
	for i, cause := range causes {
		if i == 0 || cause.Stage != causes[i-1].Stage {
			stage := stages[cause.Stage]
			fmt.Fprintf(&page, "\n## %s\n\n", text.Join("\n\n", stage.title, stage.note))
			page.WriteString("| Id | Meaning | Grace | What to do |\n| --- | --- | --- | --- |\n")
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", cause.ID, cause.Meaning, graceOf(cause), cause.Fix)
	}
	return page.String()
}

// graceOf words all that is declared of a cause's graces: the usual one, the variants, and what lengthens them.
func graceOf(cause *diagnose.Cause) string {
	if state, lasts := lastingStates[cause.Effect]; lasts {
		return "it stays `" + string(state) + "`"
	}
	usual := lengthOf(diagnose.Grace{Length: cause.Grace})
	if cause.GraceFrom != "" {
		usual += " from " + cause.GraceFrom
	}
	var others []string
	for _, variant := range cause.Variants() {
		others = append(others, lengthOf(*variant)+" "+variant.When)
	}
	for _, extension := range cause.Extensions() {
		lead := "at least "
		if extension.Adds {
			lead = "plus "
		}
		others = append(others, lead+extension.What)
	}
	return strings.Join(append([]string{usual}, others...), "<br>")
}

func lengthOf(grace diagnose.Grace) string {
	switch {
	case grace.Unproven && grace.Length == 0:
		return "then only `suspect` until the progress deadline,"
	case grace.Unproven:
		return "then only `suspect` until it has lasted " + text.Span(grace.Length) + ","
	case grace.Unlimited:
		return "no limit"
	case grace.Length == 0:
		return "none"
	}
	return text.Span(grace.Length)
}
