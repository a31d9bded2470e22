package plan

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// The annotations that kubectl's undo leaves as the Deployment has them. It takes all others from the ReplicaSet.
var ownAnnotations = []string{
	corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history",
	"deployment.kubernetes.io/desired-replicas", "deployment.kubernetes.io/max-replicas", appsv1.DeprecatedRollbackTo,
}

func restore(shown *model.Rollout, target *model.Revision) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := readShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		source, err := cluster.Read(ctx, target.Ref)
		if err != nil {
			return err
		}
		template, err := storedTemplate(source, target)
		if err != nil {
			return err
		}
		patch := newWorkloadPatch(shown, live, func(d *Document) bool {
			return podspec.SameTemplate(d.template(), target.Template)
		})
		patch.set(templatePath, template)
		if shown.Paused {
			patch.set(pausedPath, encode(false))
		}
		if shown.CopiesAnnotations {
			if _, hashed := target.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]; hashed {
				patch.remove(templatePath + "/metadata/labels/" + appsv1.DefaultDeploymentUniqueLabelKey)
			}
			restoreAnnotations(patch, live.Metadata.Annotations, source.Metadata.Annotations)
		}
		return cluster.Patch(ctx, patch)
	}
}

// storedTemplate takes the template from a revision, which must still be the one that was shown.
func storedTemplate(source *Document, target *model.Revision) (json.RawMessage, error) {
	if data := source.at("/data"); data != nil { // a ControllerRevision wraps it in a patch
		source = &Document{Metadata: source.Metadata, raw: data}
	}
	if source.Metadata.UID != target.UID() || !podspec.SameTemplate(source.template(), target.Template) {
		return nil, ErrOutdated
	}
	template := decode[map[string]json.RawMessage](source, templatePath)
	delete(template, "$patch")
	return encode(template), nil
}

func restoreAnnotations(patch *Patch, has, wants map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(has)) {
		if _, kept := wants[key]; !kept && !slices.Contains(ownAnnotations, key) {
			patch.remove(annotationPath("/metadata", key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wants)) {
		if !slices.Contains(ownAnnotations, key) {
			patch.annotate("/metadata", key, wants[key])
		}
	}
}
