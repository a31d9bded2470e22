// Package rules has the one table of all rules. Each package beneath it has those of one subject, with their causes
// and their fixtures. docs/contributing/code.md says how to add one.
package rules

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/admission"
	"github.com/rolltop/rolltop/model/diagnose/rules/around"
	"github.com/rolltop/rolltop/model/diagnose/rules/comparison"
	"github.com/rolltop/rolltop/model/diagnose/rules/containers"
	"github.com/rolltop/rolltop/model/diagnose/rules/controllers"
	"github.com/rolltop/rolltop/model/diagnose/rules/dependencies"
	"github.com/rolltop/rolltop/model/diagnose/rules/evictions"
	"github.com/rolltop/rolltop/model/diagnose/rules/fights"
	"github.com/rolltop/rolltop/model/diagnose/rules/images"
	"github.com/rolltop/rolltop/model/diagnose/rules/jobs"
	"github.com/rolltop/rolltop/model/diagnose/rules/names"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/diagnose/rules/probes"
	"github.com/rolltop/rolltop/model/diagnose/rules/scheduling"
	"github.com/rolltop/rolltop/model/diagnose/rules/services"
	"github.com/rolltop/rolltop/model/diagnose/rules/setup"
	"github.com/rolltop/rolltop/model/diagnose/rules/strategy"
	"github.com/rolltop/rolltop/model/diagnose/rules/undos"
	"github.com/rolltop/rolltop/model/diagnose/rules/visibility"
	"github.com/rolltop/rolltop/model/diagnose/rules/volumes"
	"github.com/rolltop/rolltop/model/rcpair"
	"github.com/rolltop/rolltop/model/tools"
)

// Verdict judges a rollout by all the rules.
func Verdict(in diagnose.Input) *model.Verdict { return table.Verdict(in) }

// Causes returns all that are declared, by stage and then by id.
func Causes() []*diagnose.Cause { return diagnose.Declared() }

// Order is priority. diagnose.Table says when each section is applied.
var table = &diagnose.Table{
	Reads: []func(*diagnose.Pass){canary.AwaitChecks, canary.KeepLogs},
	Workload: []diagnose.Rule{
		controllers.BeingDeleted,
		canary.AnalysisFailed, // an abort comes before any fault of the canary's pods, which are on their way out
		tools.Canaries.Ask(canary.WhyAborted),
		canary.SpecInvalid,
		tools.Canaries.Ask(canary.Unobserved),
		evictions.FailedPodsPileUp,
		evictions.FailedPodsRecreated,
		containers.PodsEnd,
		controllers.TemplateChurn,
		fights.TemplateFight,
		fights.ReplicasFight,
		admission.CreationRefused,
		controllers.SpecUnobserved,
		controllers.StatusMismatch,
		nodes.UseUpBudget,
		strategy.OldPodLingers,
		controllers.Idle, // these two speak only if none above has found an obstacle
		tools.Canaries.Ask(canary.Idle),
	},
	Pod: []diagnose.PodRule{
		{Find: nodes.Down, For: troubled | job},
		{Find: scheduling.Gated, For: troubled | job},
		{Find: volumes.ClaimUnusable, For: troubled | job},
		{Find: scheduling.Unschedulable, For: troubled | job},
		{Find: volumes.BeingProvisioned, For: troubled},
		{Find: scheduling.SchedulerSilent, For: troubled},
		{Find: images.PullFails, For: troubled | job | further},
		{Find: setup.ConfigMissing, For: troubled | job | further},
		{Find: containers.CannotStart, For: troubled | job | further},
		{Find: containers.HookFails, For: troubled},
		{Find: containers.Crash, For: troubled | further},
		{Find: containers.SidecarKeepsJobWaiting, For: job},
		{Find: setup.MountFails, For: troubled | job},
		{Find: containers.SandboxFails, For: troubled | job},
		{Find: images.StillPulling, For: troubled},
		{Find: probes.StartupRunning, For: troubled},
		{Find: containers.InitUnfinished, For: troubled},
		{Find: probes.ReadinessFails, For: troubled},
		{Find: probes.ReadinessHasFailed, For: further},
		{Find: probes.GateClosed, For: troubled},
		{Find: setup.Stalled, For: troubled},
		{Find: probes.MinReadyRunning, For: troubled | untroubled},
	},
	Rechecks: []func(*diagnose.Pass) diagnose.Recheck{
		setup.ConfigComesLate, nodes.DiedUnderPod, containers.SidecarStarts, podlogs.StillAtWork,
	},
	OldPods: []diagnose.Rule{strategy.BlockingOldPod},
	Fallback: []diagnose.Rule{
		comparison.DoesNotWork,
		names.AddressUnknown,
		visibility.ForeignController,
		rcpair.Abandoned,
		evictions.PodsRemoved,
		containers.AllRestarted,
		visibility.DeadlineExceeded,
		visibility.PodsUnseen,
		tools.Canaries.Unseen,
		canary.AwaitsPerson,
		tools.Canaries.Ask(canary.WhyWaiting),
		strategy.Partitioned,
		strategy.OnDelete,
		strategy.TemplateEdited,
		strategy.FailedBeforeZero,
		strategy.NothingWanted,
	},
	Last: []diagnose.Rule{
		jobs.Unfinished,
		jobs.FailedAndGone,
		jobs.CronJobBroken,
		controllers.AutoscalerBlind,
		services.MissPods,
		services.RouteBroken,
		strategy.Paused,
	},
	RootCauses: []func(*diagnose.Pass, *diagnose.Finding) *diagnose.Finding{dependencies.ToBlame, scheduling.OnlyNodeIsDown},

	Inquiries:     []func(*diagnose.Pass, *diagnose.Finding){names.Follow, podlogs.OldPodsInTheWay, around.ChangedObjects, around.Migration},
	Doubts:        []func(*diagnose.Diagnosis) []model.Ground{jobs.DoubtNewCronJobs, controllers.DoubtAutoscalers, services.DoubtRoutes},
	Additions:     []func(*diagnose.Pass, diagnose.Properties, *diagnose.Text){rcpair.TellProgress},
	Disagreements: controllers.Disagreements,
	Notes: []func(*diagnose.Diagnosis) []string{
		undos.NoteLeftovers,
		visibility.NoteUnseenParts,
		nodes.NoteUncounted,
		controllers.NoteOverlaps,
		controllers.NoteWarnings,
		containers.NoteRecentRestart,
		evictions.NoteRecent,
		strategy.NoteLeavingPods,
		rcpair.NoteLeftOver,
		controllers.NoteAutoscaler,
		tools.Canaries.Notes,
		canary.NoteTolerance,
		rcpair.NoteLookalikes,
		services.NoteLikelyMisses,
		services.NoteTargetPorts,
		names.NoteNearMisses,
		comparison.NoteDoubts,
	},
	Unreached: services.Unreached,

	JobObstacles:   []diagnose.Rule{admission.CreationRefused},
	LastJobFailure: containers.LastFailedTry,
}

// Short names for the sets of pods that a rule is applied to.
const (
	troubled   = diagnose.TroubledPods
	untroubled = diagnose.UntroubledPods
	job        = diagnose.JobPods
	further    = diagnose.FurtherContainers
)
