package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

var undo = Action{
	Name: model.Undo, Command: "undo", Help: "Go back to the last revision known to work",
	disabled: func(v *model.Verdict) error {
		switch {
		case v.ServesAsRevision && v.Owner().Exists():
			return fmt.Errorf("%s runs this ReplicaSet: undo it there", v.Owner())
		case v.Undo.Done != "":
			return AlreadyDone(v.Undo.Done)
		case v.Undo.Target == nil:
			return noTarget(strings.TrimSuffix(v.Undo.Reason, "."))
		}
		return nil
	},
	plan: planUndo,
}

// noTarget says why rolltop has no revision to advise.
type noTarget string

func (reason noTarget) Error() string { return string(reason) }

func planUndo(request Request, v *model.Verdict, now time.Time) (*Plan, error) {
	target, reason, err := chooseTarget(v, request.Revision)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Title: "Undo", Summary: "undo to " + target.Label(), Target: target, Choosable: true, Holdable: canHold(v),
		asksHelm: v.Owner().Tool == model.Helm, chosen: request.Revision != 0, RequiredBy: target.Label(),
		Changes:  append(podspec.Diff(v.Template, target.Template, podspec.Masked), ownChanges(v, target)...),
		Requires: podspec.Requirements(v.Namespace, &target.Template.Spec),
		Kubectl:  []model.Command{rolloutCommand(v, "undo", v.Deployed(), fmt.Sprint("--to-revision=", target.Number))},
		Also:     []string{"notes it in annotation " + model.UndosAnnotation},
	}
	p.ThenHandBack(v.Deployed())
	if v.Holder != nil {
		p.Also = append(p.Also, "writes to "+v.Holder.String()+", which holds the template")
	}
	if applier := managers(v.TemplateHolder()).Applier(); applier != "" {
		p.Also = append(p.Also, "hands the changed fields back to "+applier)
	}
	from := "the latest change"
	if v.New != nil {
		from, p.left = v.New.Label(), v.New.Name
	}
	p.Effect = fmt.Sprintf("%s → %s, %s", from, target.Label(), reason)
	if v.StableNames || v.Strategy.Type == model.OnDelete {
		p.Then = []model.Action{model.DeletePod}
	}
	if v.Paused {
		p.Title, p.Summary = "Undo and resume", "undo and resume, to "+target.Label()
		p.Kubectl = slices.Insert(p.Kubectl, 0, v.ResumeCommand())
		p.Warn("it is paused, so this will undo and resume in one step")
	}
	p.Object(advice.Assess(v, target, now)...)
	p.warnOfSideEffects(v)
	p.reckonWithOwner(request.Hold, v)
	p.warnOfBlocker(v)
	p.WarnOfChangedConfig(v, now)
	note := undoNote(request, v, target)
	note.ConfigStayed = p.Objections(nil).OfKind(model.ConfigStays) != nil
	undo := restoration{v.Deployed(), target, note, p.marksHold}
	if p.hold != nil {
		p.hold.undo = undo
	}
	p.Steps = slices.Insert(p.Steps, 0, undo.take)
	return p, nil
}

// WarnOfChangedConfig is for going back to a revision whose pods would read config that has changed since.
func (p *Plan) WarnOfChangedConfig(v *model.Verdict, now time.Time) {
	for _, change := range v.ChangedConfig {
		consequence := "An undo does not restore it, and any new pod will read it."
		if told := p.Objections(nil).OfKind(model.ConfigStays); told != nil && told.About == change.Ref {
			consequence = "Any new pod will read it."
		}
		p.Warn("%s %s", change.Sentence(now), consequence)
	}
}

func chooseTarget(v *model.Verdict, number int64) (target *model.Revision, reason string, err error) {
	if number == 0 || v.Undo.Target != nil && number == v.Undo.Target.Number {
		return v.Undo.Target, v.Undo.Reason, nil
	}
	var kept []string
	for _, revision := range v.Revisions() {
		switch serving := revision.Count(model.Serving); {
		case revision.Template == nil || revision.Number == 0:
		case revision.Number != number:
			kept = append(kept, fmt.Sprint(revision.Number))
		case podspec.SameTemplate(revision.Template, v.Template):
			return nil, "", fmt.Errorf("%s already has the template of %s", v.Ref, revision.Label())
		case serving > 0:
			return revision, fmt.Sprintf("as you chose (%s serving now)", text.Count(serving, "pod")), nil
		default:
			return revision, "as you chose; it has no pod to show that it works", nil
		}
	}
	if len(kept) == 0 {
		return nil, "", fmt.Errorf("%s has no numbered revisions", v.Ref)
	}
	return nil, "", fmt.Errorf("%s has no revision %d: it has %s", v.Ref, number, text.List(kept, 12))
}

// undoNote is what the workload will remember, but for who and when.
func undoNote(request Request, v *model.Verdict, target *model.Revision) model.UndoNote {
	note := model.UndoNote{To: target.Name, Reason: maskedReason(request), Shipped: v.Shipped().UTC()}
	for _, revision := range v.Revisions() {
		note.Becomes = max(note.Becomes, revision.Number+1)
	}
	if v.New != nil {
		serving := v.New.Count(model.Serving)
		note.From, note.ShippedBy = v.New.Name, timeline.Latest(v.Rollout).Manager
		if v.State.Failing() && v.Blame.IsOnRevision() {
			note.Fault = text.Excerpt(mask.Text(v.Brief), model.MaxReasonLength)
		}
		note.Unready = v.State.Failing() && !v.Canary.IsAborted() &&
			(serving == 0 || serving < v.New.Count((*model.Pod).Active))
		note.Redo = !v.State.Failing() && (v.Rejection(target) != nil || v.WentBackFrom(target))
	}
	// A revision that has pods serving was never replaced in full, so none of those after it worked.
	stillServes := target == v.Undo.Target && v.Undo.Verified
	for _, between := range v.Old[:slices.Index(v.Old, target)] {
		failed := stillServes || v.FailingPods(between) > 0 || v.SeenFailing(between)
		if failed && v.Rejection(between) == nil && len(note.PassedOver) < model.MaxPassedOver {
			note.PassedOver = append(note.PassedOver, between.Name)
		}
	}
	return note
}

// ownChanges are those to the workload's own annotations.
func ownChanges(v *model.Verdict, target *model.Revision) (changes []model.Difference) {
	if v.CopiesAnnotations {
		if from, to := model.ChangeCause(v.TemplateHolder()), model.ChangeCause(target.Object); from != to {
			changes = append(changes, model.Difference{Field: "change-cause", From: mask.Text(from), To: mask.Text(to)})
		}
	}
	return changes
}

func (p *Plan) warnOfSideEffects(v *model.Verdict) {
	if v.WentBackFrom(p.Target) {
		p.Warn("%s is the one that was just left: this undoes the last undo", p.Target.Label())
	}
	if image := movedImage(v, p.Target); image != "" {
		p.Warn("both use the tag %s; undo cannot bring back the image that it pointed to before", image)
	}
	if p.Target.Count(model.Serving) == 0 && v.Canary == nil || v.Strategy.Type == model.OnDelete {
		p.warnOfOutage(v)
	}
}

func (p *Plan) warnOfBlocker(v *model.Verdict) {
	if !v.Strategy.Ordered || v.Strategy.Type != model.RollingUpdate || v.New == nil {
		return
	}
	for _, pod := range v.New.Pods {
		if v.PodState(pod) == model.PodFailing {
			p.Warn("broken pod %s will block the rollback until it is deleted; undo again then offers that", pod.Name)
			return
		}
	}
}
