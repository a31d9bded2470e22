package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
)

// ErrOutdated says that the cluster no longer matches what was shown.
var ErrOutdated = errors.New("it changed after the plan was shown")

// A Document is a workload or revision, freshly read. Its template stays raw: typed structs drop a newer server's fields.
type Document struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Template       json.RawMessage `json:"template"`
		Paused         json.RawMessage `json:"paused"`
		Strategy       json.RawMessage `json:"strategy"`
		UpdateStrategy json.RawMessage `json:"updateStrategy"`
	} `json:"spec"`
	// Data is a ControllerRevision's.
	Data *Document `json:"data"`
}

func (d *Document) template() *corev1.PodTemplateSpec {
	var template corev1.PodTemplateSpec
	if json.Unmarshal(d.Spec.Template, &template) != nil {
		return nil
	}
	return &template
}

func (d *Document) paused() bool { return string(d.Spec.Paused) == "true" }

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

type patch []operation

func (p *patch) do(op, path string, value json.RawMessage) {
	*p = append(*p, operation{op, path, value})
}

// test requires a value to be as it was read. null stands for one that is not there.
func (p *patch) test(path string, value json.RawMessage) {
	if value == nil {
		value = json.RawMessage("null")
	}
	p.do("test", path, value)
}

// annotate sets one annotation, and leaves alone any other that is written meanwhile.
func (p *patch) annotate(metadata string, existing map[string]string, key, value string) {
	path := metadata + "/annotations"
	if len(existing) == 0 && !slices.ContainsFunc(*p, func(o operation) bool { return o.Path == path }) {
		p.test(path, nil)
		p.do("add", path, json.RawMessage("{}"))
	}
	p.do("add", path+"/"+pointerEscapes.Replace(key), encode(value))
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // only plain values are passed
	return encoded
}

// Matches reports whether the workload is still the one that was shown. Scaling and status do not count.
func (p *Plan) Matches(live *Document) bool {
	return live.Metadata.UID == p.From.UID() && live.paused() == p.From.Paused &&
		podspec.SameTemplate(live.template(), p.From.Template) && sameStrategy(live, p.From.Object)
}

func sameStrategy(live *Document, shown model.Object) bool {
	var was Document
	if json.Unmarshal(encode(shown), &was) != nil {
		return false
	}
	// Only what rolltop knows of is compared, since the copy that was shown has lost the rest.
	known := func(d *Document) string {
		var strategy struct {
			Type          string
			RollingUpdate struct{ MaxSurge, MaxUnavailable, Partition json.RawMessage }
		}
		_ = json.Unmarshal(append(slices.Clip(d.Spec.Strategy), d.Spec.UpdateStrategy...), &strategy) // a kind has one or neither
		return string(encode(strategy))
	}
	return known(live) == known(&was)
}

// Patch returns a JSON patch that the server applies only to the workload that was shown. source is the revision
// that an undo goes to.
func (p *Plan) Patch(live, source *Document) ([]byte, error) {
	if !p.Matches(live) {
		return nil, ErrOutdated
	}
	var ops patch
	ops.test("/metadata/uid", encode(live.Metadata.UID))
	ops.test("/spec/template", live.Spec.Template)
	if p.From.Pausable {
		ops.test("/spec/paused", live.Spec.Paused)
	}
	ops.test("/spec/"+kinds.Of(p.From.Kind).StrategyField, slices.Concat(live.Spec.Strategy, live.Spec.UpdateStrategy))
	switch p.Action {
	case model.Pause, model.Resume:
		ops.do("add", "/spec/paused", encode(p.Action == model.Pause))
	case model.Restart:
		ops.annotate("/spec/template/metadata", p.From.Template.Annotations, podspec.RestartAnnotation, p.RestartedAt)
	default:
		if err := p.restore(&ops, live, source); err != nil {
			return nil, err
		}
	}
	return json.Marshal(ops)
}

// The annotations that kubectl's undo leaves as the Deployment has them. It takes all others from the ReplicaSet.
var ownAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history",
	"deployment.kubernetes.io/desired-replicas", "deployment.kubernetes.io/max-replicas", appsv1.DeprecatedRollbackTo,
}

func (p *Plan) restore(ops *patch, live, source *Document) error {
	stored := source
	if source.Data != nil {
		stored = source.Data
	}
	if source.Metadata.UID != p.Target.UID() || !podspec.SameTemplate(stored.template(), p.Target.Template) {
		return ErrOutdated
	}
	var template map[string]json.RawMessage
	if err := json.Unmarshal(stored.Spec.Template, &template); err != nil {
		return fmt.Errorf("reading %s: %w", p.Target.Label(), err)
	}
	delete(template, "$patch")
	ops.do("replace", "/spec/template", encode(template))
	if !p.From.CopiesAnnotations {
		return nil
	}
	if _, hashed := p.Target.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; hashed {
		ops.do("remove", "/spec/template/metadata/labels/"+appsv1.DefaultDeploymentUniqueLabelKey, nil)
	}
	if p.From.Paused {
		ops.do("add", "/spec/paused", encode(false))
	}
	has, wants := live.Metadata.Annotations, source.Metadata.Annotations
	for _, key := range slices.Sorted(maps.Keys(has)) {
		if _, kept := wants[key]; !kept && !slices.Contains(ownAnnotations, key) {
			ops.do("remove", "/metadata/annotations/"+pointerEscapes.Replace(key), nil)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wants)) {
		if !slices.Contains(ownAnnotations, key) {
			ops.annotate("/metadata", has, key, wants[key])
		}
	}
	return nil
}

// TookEffect reports whether a workload shows the plan's result, for when the reply to the patch was lost.
func (p *Plan) TookEffect(live *Document) bool {
	switch template := live.template(); {
	case live.Metadata.UID != p.From.UID() || template == nil:
		return false
	case p.Action == model.Undo:
		return podspec.SameTemplate(template, p.Target.Template)
	case p.Action == model.Restart:
		return template.Annotations[podspec.RestartAnnotation] == p.RestartedAt
	}
	return live.paused() == (p.Action == model.Pause)
}
