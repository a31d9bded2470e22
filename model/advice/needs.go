package advice

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// mostNeeds bounds the objects that a verdict reads for one pod template.
const mostNeeds = 12

// unmetNeed finds an object that a failing workload's target cannot start without, and that is gone.
func (w workload) unmetNeed(target *model.Revision, ask Ask) model.Objections {
	if w.Blame == nil {
		return nil
	}
	unmet, problem := w.lacking(target, ask)
	switch {
	case problem == "":
		return nil
	case target.Count(model.Serving) >= w.Wanted:
		return about(unmet, object(model.NeedMissing, model.Grave,
			"Undo will not mend this: %s, and %s needs it too, for any new pod.", problem, target.Label()))
	}
	return about(unmet, object(model.NeedMissing, model.Grave,
		"An undo would get stuck too: %s, and %s needs it.", problem, target.Label()))
}

func (w workload) lacking(target *model.Revision, ask Ask) (unmet model.Ref, problem string) {
	if blame := w.Blame; blame.Missing {
		lacking := podspec.Requirement{Ref: blame.Culprit}
		if blame.Key != "" {
			lacking.Keys = []string{blame.Key}
		}
		if lacking.IsOf(target.Template) {
			return blame.Culprit, lacking.Lack(blame.Key)
		}
	}
	// Secrets are left alone here: they are read only for an undo that the user has asked for.
	required := filter(podspec.Requirements(w.Namespace, &target.Template.Spec), func(r podspec.Requirement) bool {
		return r.Kind != model.Secret
	})
	for _, r := range required[:min(len(required), mostNeeds)] {
		answer := ask(model.NeedObjects(r.Ref))
		var found model.Object
		if len(answer.Objects) > 0 {
			found = answer.Objects[0]
		}
		if problem := r.Fault(found); answer.Status.Seen() && problem != "" {
			return r.Ref, problem
		}
	}
	return model.Ref{}, ""
}
