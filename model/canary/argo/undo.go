package argo

import (
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
)

func planUndo(request plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	p, err := plan.Usual(model.Undo).Plan(request, v, now)
	if err != nil {
		return nil, err
	}
	if v.Paused && v.Holder != nil { // the template is written to the Deployment, but it is the Rollout that is paused
		p.Steps = append(p.Steps, unpause(v.Rollout))
		p.ThenHandBack(v.Rollout)
	}
	switch c := v.Canary; {
	case len(c.Steps) == 0:
	case slices.Contains(c.Trusted, p.Target):
		p.Reassure("%s goes back to it without running the steps", c.Tool)
	default:
		p.Warn("going back runs every step again (%s), while %s keeps serving. "+
			"To skip them, promote it fully afterwards", c.Outline(), c.StableLabel())
	}
	return p, nil
}

// withoutAdditions takes from bare the parts to which Argo Rollouts adds, and leaves the rest of a template raw.
func withoutAdditions(template map[string]json.RawMessage, bare *corev1.PodTemplateSpec) json.RawMessage {
	var spec map[string]json.RawMessage
	_ = json.Unmarshal(template["spec"], &spec) // it has been read as a template already
	delete(spec, "affinity")
	if bare.Spec.Affinity != nil {
		spec["affinity"] = plan.Encode(bare.Spec.Affinity)
	}
	template["spec"] = plan.Encode(spec)
	template["metadata"] = plan.Encode(metav1.ObjectMeta{Labels: bare.Labels, Annotations: bare.Annotations})
	return plan.Encode(template)
}

// asWritten leaves out of a ReplicaSet's template the defaults that the Rollout does not spell out either. The
// controller knows a revision by the hash of the template as it was written. Failing that it compares templates, but
// its own anti-affinity spoils the comparison, and it then runs every step on a new ReplicaSet.
func asWritten(stored json.RawMessage, rollout *plan.Document) json.RawMessage {
	if rollout.Template() == nil {
		return stored
	}
	lean := withoutImplied(stored, rollout.At(plan.TemplatePath), plan.Encode(podspec.WithDefaults(rollout.Template())))
	read := func(raw json.RawMessage) *corev1.PodTemplateSpec {
		return podspec.WithDefaults(as[*corev1.PodTemplateSpec](raw))
	}
	if !podspec.SameTemplate(read(lean), read(stored)) { // a default can depend on another field
		return stored
	}
	return lean
}

// withoutImplied drops each field of stored that written lacks, and that defaulted has with the same value.
func withoutImplied(stored, written, defaulted json.RawMessage) json.RawMessage {
	type fields = map[string]json.RawMessage
	type items = []json.RawMessage
	if object := as[fields](stored); object != nil {
		spelt, implied := as[fields](written), as[fields](defaulted)
		for key, value := range object {
			if spelt[key] != nil {
				object[key] = withoutImplied(value, spelt[key], implied[key])
			} else if string(plan.Encode(value)) == string(implied[key]) {
				delete(object, key)
			}
		}
		return plan.Encode(object)
	}
	if list := as[items](stored); list != nil {
		spelt, implied := as[items](written), as[items](defaulted)
		for i := range min(len(list), len(spelt), len(implied)) {
			list[i] = withoutImplied(list[i], spelt[i], implied[i])
		}
		return plan.Encode(list)
	}
	return stored
}

// as returns the zero value for JSON of another type.
func as[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}
