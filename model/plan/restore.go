package plan

import (
	"context"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/ownership"
	"github.com/rolltop/rolltop/model/podspec"
)

// A restoration is the one patch that gives a workload an earlier template.
type restoration struct {
	shown  *model.Rollout
	target *model.Revision
	note   model.UndoNote
	hold   bool
}

func (r restoration) restored(d *Document) bool {
	template := d.template()
	if r.shown.Promotable && template != nil { // no API server fills in a custom resource's
		template = podspec.WithDefaults(template)
	}
	return d.Metadata.UID == r.shown.UID() && podspec.SameTemplate(template, r.target.Template) && !d.paused()
}

func (r restoration) take(ctx context.Context, cluster Cluster) error {
	note := r.note
	note.By, note.Time = cluster.Signature(ctx)
	live, err := cluster.Read(ctx, r.shown.Ref)
	switch {
	case err != nil:
		return err
	case r.restored(live):
		return ErrAlreadyDone
	case !live.matches(r.shown):
		return ErrOutdated
	}
	source, err := cluster.Read(ctx, r.target.Ref)
	if err != nil {
		return err
	}
	template, err := r.storedTemplate(source)
	if err != nil {
		return err
	}
	if r.shown.Promotable {
		template = asWritten(template, live)
	}
	patch := newWorkloadPatch(r.shown, live, r.restored)
	patch.Idempotent = true
	patch.set(templatePath, template)
	if r.shown.Paused {
		patch.set(pausedPath, encode(false))
	}
	if r.hold {
		patch.annotate("/metadata", model.FluxHoldKey, model.FluxHoldValue)
	}
	patch.annotate("/metadata", model.UndosAnnotation, model.WithUndoNote(&live.Metadata, note))

	had := model.ChangeCause(&live.Metadata)
	cause := had
	if r.shown.CopiesAnnotations && model.ControllerOf(&source.Metadata).UID == r.shown.UID() {
		cause = model.ChangeCause(&source.Metadata)
		patch.changeAnnotation(model.ChangeCauseAnnotation, cause)
	}
	if applied := live.Metadata.Annotations[corev1.LastAppliedConfigAnnotation]; applied != "" {
		carried := ownership.CarryOver(applied, revisionPart(live.at(templatePath), had), revisionPart(template, cause))
		patch.changeAnnotation(corev1.LastAppliedConfigAnnotation, carried)
	}
	return cluster.Patch(ctx, patch)
}

// revisionPart is as much of a workload as an undo changes.
func revisionPart(template json.RawMessage, changeCause string) []byte {
	annotations := map[string]string{}
	if changeCause != "" {
		annotations[model.ChangeCauseAnnotation] = changeCause
	}
	return encode(map[string]map[string]json.RawMessage{
		"metadata": {"annotations": encode(annotations)}, "spec": {"template": template},
	})
}

// storedTemplate takes the template from a revision, which must still be the one that was shown.
func (r restoration) storedTemplate(source *Document) (json.RawMessage, error) {
	if data := source.at("/data"); data != nil { // a ControllerRevision wraps it in a patch
		source = &Document{Metadata: source.Metadata, raw: data}
	}
	stored := source.template()
	if r.target.Kind == model.ReplicaSet {
		stored = kinds.TemplateOf(new(decode[appsv1.ReplicaSet](source, ""))).Template
	}
	if source.Metadata.UID != r.target.UID() || !podspec.SameTemplate(stored, r.target.Template) {
		return nil, ErrOutdated
	}
	template := decode[map[string]json.RawMessage](source, templatePath)
	delete(template, "$patch")
	if source.Metadata.Labels[argo.HashLabel] != "" {
		return withoutAdditions(template, stored), nil
	}
	if r.shown.RevisionsOwnPods {
		labels := decode[map[string]string](source, templatePath+"/metadata/labels")
		delete(labels, appsv1.DefaultDeploymentUniqueLabelKey)
		metadata := decode[map[string]json.RawMessage](source, templatePath+"/metadata")
		metadata["labels"] = encode(labels)
		template["metadata"] = encode(metadata)
	}
	return encode(template), nil
}
