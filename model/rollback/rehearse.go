package rollback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// A Verb is one of the ways in which Helm writes.
type Verb int

// The verbs.
const (
	Create Verb = iota
	Delete
	StrategicPatch
	MergePatch
	Apply
	// ForceApply takes fields from other managers.
	ForceApply
)

// A Write is a request as Helm would send it, under the field manager HelmManager.
type Write struct {
	Verb Verb
	Address
	Body json.RawMessage
}

// HelmManager is the name under which the helm command writes.
const HelmManager = "helm"

// ErrConflict says that an Apply would change a field of another manager's.
var ErrConflict = errors.New("another manager owns a field")

// tried says what came of the dry run of an effect.
type tried int

const (
	notAccepted tried = iota
	accepted
	acceptedByForce
	// heldBack says that rolltop is read-only, and did not send it.
	heldBack
)

// A rehearsal goes through a rollback as Helm does: pkg/action/rollback.go and pkg/kube/client.go.
type rehearsal struct {
	cluster    Cluster
	release    *helm.Release
	target     *helm.Revision
	serverSide bool
	// adopts says that Helm takes over an object which exists, though its newest revision lacks it. Helm 3 fails.
	adopts bool
}

// effectOn starts over if someone writes the object between the look and the dry run, since their change would be
// taken for the rollback's. It does so only a few times: an object that never rests is having its status written.
func (r rehearsal) effectOn(ctx context.Context, ref model.Ref) (e *Effect, err error) {
	const tries = 5
	for range tries {
		if e, err = r.lookAndTry(ctx, ref); err != nil || !e.wasWrittenMeanwhile() {
			break
		}
	}
	return e, err
}

// wasWrittenMeanwhile goes by the answer to the dry run, which has the version of the object that it was tried on.
func (e *Effect) wasWrittenMeanwhile() bool {
	return e.before != nil && e.after != nil && e.before.ResourceVersion != e.after.ResourceVersion
}

func (r rehearsal) lookAndTry(ctx context.Context, ref model.Ref) (*Effect, error) {
	charted, wanted := parse(r.release.Current().Objects[ref]), parse(r.marked(r.target.Objects[ref]))
	e := &Effect{Ref: ref}
	address := Address{Namespace: ref.Namespace, Name: ref.Name}
	if wanted == nil {
		e.Fate, address.TypeMeta = Deleted, charted.TypeMeta
	} else {
		address.TypeMeta = wanted.TypeMeta
	}
	live, err := r.cluster.Look(ctx, address)
	if err == nil {
		e.live = parse(live)
		err = r.try(ctx, e, address, charted, wanted)
	}
	denial, denied := errors.AsType[model.Denial](err)
	switch {
	case errors.Is(err, model.ErrReadOnly):
		e.tried = heldBack
	case denied:
		e.Denial = denial
	case err != nil:
		return nil, err
	}
	e.before = e.live
	if e.after == nil && err != nil { // with no answer to go by, the manifests stand in
		e.before, e.after = charted, parse(r.target.Objects[ref])
	}
	if e.Fate == Changed {
		e.changes = changesBetween(e.before, e.after)
	}
	e.Reverts = r.reverts(e)
	e.countLosses()
	return e, nil
}

func (r rehearsal) try(ctx context.Context, e *Effect, address Address, charted, wanted *object) error {
	write := Write{Address: address}
	switch {
	case wanted == nil && e.live == nil:
		return nil
	case wanted == nil && e.live.Annotations["helm.sh/resource-policy"] == "keep":
		e.Fate = Kept
		return nil
	case wanted == nil:
		write.Verb = Delete
	case e.live == nil:
		e.Fate, write.Verb, write.Body = Created, Create, wanted.raw
	case charted == nil && !r.adopts:
		return model.Denial("Helm 3 fails on an object that exists although its newest revision lacks it")
	case r.serverSide:
		write.Verb, write.Body = Apply, wanted.raw
	default:
		var err error
		if write.Verb, write.Body, err = clientSidePatch(charted, wanted, e.live); err != nil {
			return model.Denial("no patch can be made from its manifests") // the error may quote a credential
		}
		if string(write.Body) == "{}" {
			e.after = e.live
			return nil
		}
	}
	outcome := accepted
	after, err := r.cluster.Try(ctx, write)
	if errors.Is(err, ErrConflict) {
		outcome, write.Verb = acceptedByForce, ForceApply
		after, err = r.cluster.Try(ctx, write)
	}
	if err == nil {
		e.tried = outcome
	}
	if write.Verb != Delete {
		e.after = parse(after)
	}
	return err
}

// clientSidePatch is three-way for a built-in kind, so it sets every charted field back, whoever changed it. For a
// custom resource it has only what differs between the two manifests.
func clientSidePatch(charted, wanted, live *object) (Verb, json.RawMessage, error) {
	if charted == nil {
		charted = live
	}
	typed, err := scheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(charted.raw, wanted.raw, charted.raw)
		return MergePatch, patch, err
	}
	mergeKeys, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return StrategicPatch, nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(charted.raw, wanted.raw, live.raw, mergeKeys, true)
	return StrategicPatch, patch, err
}

// marked adds the label and the annotations that Helm puts on each object of a release.
func (r rehearsal) marked(manifest json.RawMessage) json.RawMessage {
	var object unstructured.Unstructured
	if manifest == nil || object.UnmarshalJSON(manifest) != nil {
		return manifest
	}
	with := func(entries map[string]string, key, value string) map[string]string {
		if entries == nil {
			entries = map[string]string{}
		}
		entries[key] = value
		return entries
	}
	object.SetLabels(with(object.GetLabels(), "app.kubernetes.io/managed-by", "Helm"))
	annotations := with(object.GetAnnotations(), releaseNameAnnotation, r.release.Name)
	object.SetAnnotations(with(annotations, "meta.helm.sh/release-namespace", r.target.Namespace))
	encoded, _ := object.MarshalJSON() // it was read from JSON
	return encoded
}

const releaseNameAnnotation = "meta.helm.sh/release-name"

// TryRecord tries the write with which Helm begins: a Secret for a new revision.
func TryRecord(ctx context.Context, cluster Cluster, release *helm.Release) error {
	// The name is not that of the next revision, which another responder may be creating just now.
	address := Address{Namespace: release.Namespace, Name: "sh.helm.release.v1." + release.Name + ".v0"}
	address.APIVersion, address.Kind = "v1", string(model.Secret)
	body := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "metadata": {"name": %q}}`,
		address.Name)
	_, err := cluster.Try(ctx, Write{Verb: Create, Address: address, Body: body})
	return err
}
