package plan

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model/podspec"
)

// withoutAdditions takes from bare the parts to which Argo Rollouts adds, and leaves the rest of a template raw.
func withoutAdditions(template map[string]json.RawMessage, bare *corev1.PodTemplateSpec) json.RawMessage {
	var spec map[string]json.RawMessage
	_ = json.Unmarshal(template["spec"], &spec) // it has been read as a template already
	delete(spec, "affinity")
	if bare.Spec.Affinity != nil {
		spec["affinity"] = encode(bare.Spec.Affinity)
	}
	template["spec"] = encode(spec)
	template["metadata"] = encode(metav1.ObjectMeta{Labels: bare.Labels, Annotations: bare.Annotations})
	return encode(template)
}

// asWritten leaves out of a ReplicaSet's template the defaults that the Rollout does not spell out either. The
// controller knows a revision by the hash of the template as it was written. Failing that it compares templates, but
// its own anti-affinity spoils the comparison, and it then runs every step on a new ReplicaSet.
func asWritten(stored json.RawMessage, rollout *Document) json.RawMessage {
	if rollout.template() == nil {
		return stored
	}
	lean := withoutImplied(stored, rollout.at(templatePath), encode(podspec.WithDefaults(rollout.template())))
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
			} else if string(encode(value)) == string(implied[key]) {
				delete(object, key)
			}
		}
		return encode(object)
	}
	if list := as[items](stored); list != nil {
		spelt, implied := as[items](written), as[items](defaulted)
		for i := range min(len(list), len(spelt), len(implied)) {
			list[i] = withoutImplied(list[i], spelt[i], implied[i])
		}
		return encode(list)
	}
	return stored
}

func as[T any](raw json.RawMessage) T { return decode[T](&Document{raw: raw}, "") }
