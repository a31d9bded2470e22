package plan

import (
	"context"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/flux"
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
	template := d.Template()
	if isCustom := kinds.Of(r.shown.Kind).Optional; isCustom && template != nil { // the API server has filled in no defaults
		template = podspec.WithDefaults(template)
	}
	return d.Metadata.UID == r.shown.UID() && podspec.SameTemplate(template, r.target.Template) && !d.Paused()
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
	if asWritten := drivers[r.shown.Kind].AsWritten; asWritten != nil {
		template = asWritten(template, live)
	}
	patch := NewWorkloadPatch(r.shown, live, r.restored)
	patch.Idempotent = true
	patch.Set(TemplatePath, template)
	if r.shown.Paused {
		patch.Set(PausedPath, Encode(false))
	}
	if r.hold {
		patch.Annotate("/metadata", flux.HoldKey, flux.HoldValue)
	}
	patch.Annotate("/metadata", model.UndosAnnotation, model.WithUndoNote(&live.Metadata, note))

	had := model.ChangeCause(&live.Metadata)
	cause := had
	if r.shown.CopiesAnnotations && model.ControllerOf(&source.Metadata).UID == r.shown.UID() {
		cause = model.ChangeCause(&source.Metadata)
		patch.changeAnnotation(model.ChangeCauseAnnotation, cause)
	}
	if applied := live.Metadata.Annotations[corev1.LastAppliedConfigAnnotation]; applied != "" {
		carried := ownership.CarryOver(applied, revisionPart(live.At(TemplatePath), had), revisionPart(template, cause))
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
	return Encode(map[string]map[string]json.RawMessage{
		"metadata": {"annotations": Encode(annotations)}, "spec": {"template": template},
	})
}

// storedTemplate takes the template from a revision, which must still be the one that was shown.
func (r restoration) storedTemplate(source *Document) (json.RawMessage, error) {
	if data := source.At("/data"); data != nil { // a ControllerRevision wraps it in a patch
		source = &Document{Metadata: source.Metadata, raw: data}
	}
	stored := source.Template()
	if r.target.Kind == model.ReplicaSet {
		stored = kinds.TemplateOf(new(Decode[appsv1.ReplicaSet](source, ""))).Template
	}
	if source.Metadata.UID != r.target.UID() || !podspec.SameTemplate(stored, r.target.Template) {
		return nil, ErrOutdated
	}
	template := Decode[map[string]json.RawMessage](source, TemplatePath)
	delete(template, "$patch")
	owner := kinds.OfOwner(model.ControllerOf(&source.Metadata))
	if withoutAdditions := drivers[owner.Kind].WithoutAdditions; withoutAdditions != nil {
		return withoutAdditions(template, stored), nil
	}
	if r.shown.RevisionsOwnPods {
		labels := Decode[map[string]string](source, TemplatePath+"/metadata/labels")
		delete(labels, appsv1.DefaultDeploymentUniqueLabelKey)
		metadata := Decode[map[string]json.RawMessage](source, TemplatePath+"/metadata")
		metadata["labels"] = Encode(labels)
		template["metadata"] = Encode(metadata)
	}
	return Encode(template), nil
}
