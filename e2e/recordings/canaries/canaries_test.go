package canaries

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

func final(t *testing.T, name string) (*store.Snapshot, *model.Verdict) {
	t.Helper()
	snapshot := Open(t, name).Final
	if len(snapshot.Verdicts) != 1 {
		t.Fatalf("%s has %d rollouts", name, len(snapshot.Verdicts))
	}
	return snapshot, snapshot.Verdicts[0]
}

func causesOf(v *model.Verdict) (ids []model.CauseID) {
	for _, cause := range v.Causes {
		ids = append(ids, cause.ID)
	}
	return ids
}

func TestEveryCanaryRecordingGetsItsVerdict(t *testing.T) {
	for _, want := range Expectations {
		snapshot, v := final(t, want.Name)
		if v.State != want.State || !slices.Equal(causesOf(v), want.Causes) {
			t.Errorf("%s is %s %v, want %s %v", want.Name, v.State, causesOf(v), want.State, want.Causes)
		}
		whole := report.Report{Snapshot: snapshot, Verdicts: snapshot.Verdicts}
		for _, said := range []string{line.Paint(whole.Text(), themes.Uncolored(false)), whole.Markdown()} {
			if faults := want.Faults(said); len(faults) > 0 {
				t.Errorf("%s %v:\n%s", want.Name, faults, said)
			}
		}
	}
}

func TestWhatWaitsOnPurposeStaysHeldAndASilentControllerIsNamed(t *testing.T) {
	for name, want := range map[string]model.CauseID{
		"argo-at-pause": "awaits-promotion", "argo-blue-green": "awaits-promotion", "argo-paused-by-hand": "paused",
		"flagger-gate": "awaits-promotion", "flagger-promotion-gate": "awaits-promotion",
		"flagger-traffic-gate": "awaits-promotion", "flagger-suspended": "paused",
		"argo-at-timer": "controller-idle", "flagger-iterating": "controller-idle", "flagger-unnoticed": "controller-idle",
	} {
		snapshot, v := final(t, name)
		in := diagnose.Input{Rollout: v.Rollout, Now: snapshot.Now.Add(24 * time.Hour), Answers: snapshot}
		in.Previous = diagnose.Verdict(in)
		in.Now = in.Now.Add(time.Minute)
		if got := causesOf(diagnose.Verdict(in)); !slices.Equal(got, []model.CauseID{want}) {
			t.Errorf("a day later, %s has %v, want %s", name, got, want)
		}
	}
}

func TestWhatEachActionComesTo(t *testing.T) {
	const doomed = "doomed: "
	for _, c := range []struct {
		situation string
		action    model.Action
		want      string
	}{
		{"argo-at-pause", model.Undo, "abort"},
		{"argo-at-pause", model.Promote, "promote past step 2 of 5"},
		{"argo-at-pause", model.Resume, "resume never skips"},
		{"argo-paused-by-hand", model.Promote, "resume it first"},
		{"argo-paused-by-hand", model.Resume, "resume"},
		{"argo-crashing", model.Promote, doomed + "revision 2 has 1 pod failing"},
		{"argo-new-errors", model.Promote, doomed + "revision 3 is worse than revision 1"},
		{"argo-metric-failed", model.PromoteFully, doomed + "revision 2 was given up"},
		{"argo-aborted", model.Undo, "undo to revision 1"},
		{"argo-aborted", model.Retry, "retry"},
		{"argo-blue-green-aborted", model.Retry, doomed + "while its pods are still there"},
		{"argo-standby", model.Abort, "too late"},
		{"flagger-iterating", model.Undo, doomed + "an undo does not end Flagger's run"},
		{"flagger-iterating", model.Restart, "run again from nothing"},
		{"flagger-iterating", model.Pause, "Suspend the run instead"},
		{"flagger-iterating", model.Promote, "only Flagger promotes"},
		{"flagger-webhook-failed", model.Undo, "undo to revision 1"},
		{"flagger-succeeded", model.Undo, "undo to revision 1"},
		{"flagger-config-failed", model.Undo, "nothing to take back"},
		{"flagger-no-target", model.Restart, "no Deployment or DaemonSet"},
	} {
		snapshot, v := final(t, c.situation)
		var got string
		switch p, err := plan.For(plan.Request{Action: c.action}, v, snapshot.Now); {
		case err != nil:
			got = err.Error()
		case p.Doom(nil) != "":
			got = doomed + p.Doom(nil)
		default:
			got = p.Summary
		}
		if !strings.Contains(got, c.want) || strings.HasPrefix(got, doomed) != strings.HasPrefix(c.want, doomed) {
			t.Errorf("%s of %s: %s; want %s", c.action, c.situation, got, c.want)
		}
	}
}

func TestEveryActionIsPlannedOrRefusedInEverySituation(t *testing.T) {
	for _, e := range Expectations {
		snapshot, v := final(t, e.Name)
		for _, action := range plan.Actions {
			p, err := plan.For(plan.Request{Action: action.Name}, v, snapshot.Now)
			if err == nil && (len(p.Steps) == 0 || p.Effect == "") {
				t.Errorf("%s of %s has an empty plan", action.Name, e.Name)
			}
		}
	}
}

func TestTheStepOfAnAbortIsNotGuessedOnceEventsMayHaveBeenDropped(t *testing.T) {
	_, v := final(t, "argo-aborted")
	v.Events[v.UID()] = append(v.Events[v.UID()], &model.Event{Reason: "ScalingReplicaSet", Count: 25})
	v.Canary.Step = model.UnknownStep
	if kinds.ReadEvents(v.Rollout); v.Canary.Step != model.UnknownStep {
		t.Errorf("it is said to be at step %d", v.Canary.Step+1)
	}
}

func TestACanaryThatLogsMoreErrorsGetsNoCommandToPromoteIt(t *testing.T) {
	snapshot, v := final(t, "argo-at-pause")
	for errors, wantsCommand := range map[float64]bool{0: true, 60: false} {
		v.Comparison = &model.Comparison{OldRevision: v.Canary.Stable}
		v.Comparison.Old.Errors.Series = []float64{0}
		v.Comparison.New.Errors.Series, v.Comparison.New.Errors.Value = []float64{errors}, errors
		next, command := wording.Next(v, snapshot.Now, wording.Hints{Command: "rolltop"})
		if (command != "") != wantsCommand || strings.Contains(next, "more errors") == wantsCommand {
			t.Errorf("with %v errors a minute: %s %s", errors, next, command)
		}
	}
}
