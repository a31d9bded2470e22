package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

func TestWhatAPlanSaysOrWhyThereIsNone(t *testing.T) {
	for _, c := range []struct {
		recording string
		action    model.Action
		revision  int64
		want      string
	}{
		{"two-bad-revisions", model.Undo, 0, "revision 3 → revision 1, the last one known to work (2 pods serving"},
		{"two-bad-revisions", model.Undo, 2, "as you chose; it has no pod"},
		{"two-bad-revisions", model.Undo, 3, "already has the template of revision 3"},
		{"two-bad-revisions", model.Restart, 0, "rolls out the same template again"},
		{"segfault-first-revision", model.Undo, 0, "nothing to go back to"},
		{"old-pods-fail-too", model.Undo, 0, "fail in the same way"},
		{"paused-midway", model.Undo, 0, "undo and resume"},
		{"paused-midway", model.Pause, 0, "already paused"},
		{"healthy", model.Resume, 0, "is not paused"},
		{"sts-undo-trap", model.Undo, 0, "delete pod db-1"},
		{"sts-undo-trap", model.Undo, 2, "the one that was just left"},
		{"sts-partition", model.Restart, 0, "pods below it do not change"},
		{"sts-manual-update", model.Restart, 0, "no pod changes until you delete it"},
		{"ds-crash", model.Pause, 0, "a DaemonSet cannot be paused"},
		{"rc-rolling-update-abandoned", model.Undo, 0, "back to 4 and sidekiq to 0"},
		{"run-by-an-operator", model.Undo, 0, "undo it there"},
	} {
		snapshot, v := recordings.Final(t, c.recording)
		p, err := plan.For(plan.Request{Action: c.action, Revision: c.revision}, v, snapshot.Now)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Summary, p.Effect, p.Warnings)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestAnUndoIsBlockedOnlyIfItsTargetIsKnownToFail(t *testing.T) {
	for recording, want := range map[string]bool{
		"old-pods-fail-too": true, "two-bad-revisions": false, "crash-bad-env": false,
	} {
		snapshot, v := recordings.Final(t, recording)
		p, err := plan.For(plan.Request{Action: model.Undo}, v, snapshot.Now)
		if err != nil || (p.Blocker(nil) != "") != want {
			t.Errorf("%s: %v, %+v", recording, err, p)
		}
	}
}

func TestATagThatWasPushedAgainIsNoticed(t *testing.T) {
	snapshot, v := recordings.Final(t, "crash-bad-env")
	warnings := func() string {
		p, _ := plan.For(plan.Request{Action: model.Undo}, v, snapshot.Now)
		return fmt.Sprint(p.Warnings)
	}
	if got := warnings(); got != "[]" {
		t.Errorf("with the same image: %s", got)
	}
	v.New.Pods[0].Containers[0].ImageID = "sha256:another"
	if got := warnings(); !strings.Contains(got, "both use the tag registry.test/orders:v1") {
		t.Errorf("with another image: %s", got)
	}
}

// A notebook answers reads with recorded objects, and keeps the patches that it is sent.
type notebook struct {
	plan.Cluster
	objects map[model.Ref]string
	patches []string
}

func notebookOf(v *model.Verdict) *notebook {
	n := &notebook{objects: map[model.Ref]string{}}
	n.put(v.Ref, v.Object)
	for _, revision := range v.Revisions() {
		n.put(revision.Ref, revision.Object)
	}
	return n
}

func (n *notebook) put(ref model.Ref, object model.Object) {
	encoded, _ := json.Marshal(object)
	n.objects[ref] = string(encoded)
}

func (n *notebook) edit(ref model.Ref, from, to string) *notebook {
	n.objects[ref] = strings.ReplaceAll(n.objects[ref], from, to)
	return n
}

func (n *notebook) Read(_ context.Context, ref model.Ref) (*plan.Document, error) {
	return plan.ParseDocument([]byte(n.objects[ref]))
}

func (*notebook) Signature(context.Context) (string, time.Time) { return "alice", time.Time{} }

func (n *notebook) Patch(_ context.Context, patch *plan.Patch) error {
	n.patches = append(n.patches, string(patch.Body()))
	return nil
}

func TestAPatchKeepsANewerServersFieldsAndRefusesOtherChanges(t *testing.T) {
	snapshot, v := recordings.Final(t, "image-tag-typo")
	p, _ := plan.For(plan.Request{Action: model.Undo}, v, snapshot.Now)
	scaled := notebookOf(v).edit(v.Ref, `"replicas":2`, `"replicas":9`).
		edit(p.Target.Ref, `"dnsPolicy"`, `"futureField":1,"dnsPolicy"`)
	if err := p.Steps[0](t.Context(), scaled); err != nil || !strings.Contains(scaled.patches[0], `"futureField":1`) {
		t.Errorf("%v: %s", err, scaled.patches)
	}
	for name, changed := range map[string]*notebook{
		"template": notebookOf(v).edit(v.Ref, "app:v22", "app:v3"),
		"strategy": notebookOf(v).edit(v.Ref, "RollingUpdate", "Recreate"),
		"target":   notebookOf(v).edit(p.Target.Ref, "app:v1", "app:v0"),
	} {
		if err := p.Steps[0](t.Context(), changed); !errors.Is(err, plan.ErrOutdated) || len(changed.patches) > 0 {
			t.Errorf("with another %s: %v", name, err)
		}
	}
}

func TestAnActionCanBePlannedExactlyWhenItIsNotDisabled(t *testing.T) {
	for _, recording := range []string{
		"healthy", "paused-midway", "segfault-first-revision", "sts-undo-trap", "ds-crash",
		"rc-rolling-update-abandoned", "run-by-an-operator",
	} {
		snapshot, v := recordings.Final(t, recording)
		for _, action := range plan.Actions {
			name := plan.Meant(action.Name, v)
			p, err := plan.For(plan.Request{Action: name}, v, snapshot.Now)
			if disabled := plan.Disabled(name, v); fmt.Sprint(disabled) != fmt.Sprint(err) {
				t.Errorf("%s of %s is disabled by %v, but planning says %v", name, recording, disabled, err)
			}
			if err == nil && (p.Action != name || len(p.Steps) == 0 || p.Title == "") {
				t.Errorf("%s of %s is planned as %+v", name, recording, p)
			}
		}
		if _, err := plan.For(plan.Request{Action: "promote"}, v, snapshot.Now); err == nil {
			t.Error("an action that does not exist was planned")
		}
	}
}

func TestAPlanWarnsOfConfigThatChangedUnderTheServingPods(t *testing.T) {
	snapshot, v := recordings.Final(t, "secret-regenerated")
	for action, consequence := range map[model.Action]string{
		model.Undo: "An undo does not restore", model.Restart: "The new pods will read it",
	} {
		p, err := plan.For(plan.Request{Action: action}, v, snapshot.Now)
		if err != nil {
			t.Fatal(err)
		}
		var warnings string
		for _, warning := range p.Warnings {
			warnings += warning.Text + "\n"
		}
		if !strings.Contains(warnings, "Secret db-login was changed") || strings.Count(warnings, consequence) != 1 {
			t.Errorf("%s: %s", action, warnings)
		}
	}
}
