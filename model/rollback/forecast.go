// Package rollback works out what helm rollback would do to the live cluster. It sends the API server the writes
// that Helm would, as dry runs, and compares the answers with the objects as they are.
package rollback

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// A Cluster can be asked about objects of any kind, by several goroutines at once. Its no is a model.Denial.
type Cluster interface {
	// Look returns nil for an object that does not exist.
	Look(context.Context, Address) (json.RawMessage, error)
	// Try sends a write as a dry run, and returns the object as it would be.
	Try(context.Context, Write) (json.RawMessage, error)
	// Claims lists the PersistentVolumeClaims of a namespace.
	Claims(ctx context.Context, namespace string) ([]model.Object, error)
}

// An Address names an object of any kind. Namespace is ignored for a kind that has none.
type Address struct {
	metav1.TypeMeta
	Namespace, Name string
}

// A Forecast is what a rollback would do.
type Forecast struct {
	// Effects has one for each object that would change or could not be tried, in the order of their names.
	Effects []*Effect
	// Accepted counts the writes that the API server accepted as dry runs, and Untried those that were held back.
	Accepted, Untried int
	// Conflicts says that a server-side apply would have to take fields from another manager.
	Conflicts bool
	// ClaimsUnseen says that an object is deleted, and that the claims which it may own could not be listed.
	ClaimsUnseen bool
	secrets      secretValues
}

// A Fate is what becomes of an object.
type Fate int

// The fates.
const (
	Changed Fate = iota
	Created
	// Added is for an object that is new with one of Helm's revisions.
	Added
	Deleted
	// Kept is for an object that leaves the release, and that its resource policy saves from deletion.
	Kept
)

// An Effect is what a rollback does to one object.
type Effect struct {
	model.Ref
	Fate Fate
	// Denial is empty unless the API server or Helm would refuse it. The rest then goes by the manifests.
	Denial model.Denial
	// Reverts are the changes made outside Helm that would be lost.
	Reverts []Revert
	// Replicas are the live count and the new one, where the rollback sets another.
	Replicas struct{ From, To int64 }
	// Claims names the PersistentVolumeClaims that are deleted along with the object, or with its replicas.
	Claims []string

	live *object
	// before and after are what changes compares: the live object and the dry run's answer, or else the manifests.
	before, after *object
	changes       []fieldChange
	tried         tried
}

// parallelRequests keeps a large chart from flooding the API server.
const parallelRequests = 8

// Of forecasts a rollback by Helm of some major version. It fails only if the cluster does not answer.
func Of(ctx context.Context, cluster Cluster, release *helm.Release, target *helm.Revision, helmVersion int) (*Forecast, error) {
	r := rehearsal{
		cluster: cluster, release: release, target: target,
		serverSide: target.ServerSide && helmVersion >= 4, adopts: helmVersion >= 4,
	}
	refs := release.Current().Objects.RefsWith(target.Objects)
	effects, failures := make([]*Effect, len(refs)), make([]error, len(refs))
	var group sync.WaitGroup
	turns := make(chan struct{}, parallelRequests)
	for i, ref := range refs {
		group.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			effects[i], failures[i] = r.effectOn(ctx, ref)
		})
	}
	group.Wait()
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return nil, failures[i]
	}
	f := &Forecast{}
	for _, effect := range effects {
		f.add(effect)
	}
	return f, f.findOwnedClaims(ctx, cluster)
}

func (f *Forecast) add(e *Effect) {
	f.secrets.learn(e)
	if e.Fate == Changed && len(e.changes) == 0 && e.Denial == "" || e.Fate == Deleted && e.live == nil && e.Denial == "" {
		return
	}
	f.Effects = append(f.Effects, e)
	switch e.tried {
	case acceptedByForce:
		f.Accepted, f.Conflicts = f.Accepted+1, true
	case accepted:
		f.Accepted++
	case heldBack:
		f.Untried++
	}
}

// findOwnedClaims adds the claims that the garbage collector would delete after their owner.
func (f *Forecast) findOwnedClaims(ctx context.Context, cluster Cluster) error {
	claims := map[string][]model.Object{}
	for _, e := range f.Effects {
		if e.Fate != Deleted || e.live == nil {
			continue
		}
		if _, listed := claims[e.Namespace]; !listed {
			found, err := cluster.Claims(ctx, e.Namespace)
			if _, denied := errors.AsType[model.Denial](err); err != nil && !denied {
				return err
			}
			claims[e.Namespace], f.ClaimsUnseen = found, f.ClaimsUnseen || err != nil
		}
		for _, claim := range claims[e.Namespace] {
			isOwner := func(owner metav1.OwnerReference) bool { return owner.UID == e.live.UID }
			if slices.ContainsFunc(claim.GetOwnerReferences(), isOwner) && !slices.Contains(e.Claims, claim.GetName()) {
				e.Claims = append(e.Claims, claim.GetName())
			}
		}
	}
	return nil
}

// On returns the effect on an object, or nil if it stays as it is.
func (f *Forecast) On(ref model.Ref) *Effect {
	if i := slices.IndexFunc(f.Effects, func(e *Effect) bool { return e.Ref == ref }); i >= 0 {
		return f.Effects[i]
	}
	return nil
}

// ChangesTemplate reports whether a workload gets another pod template.
func (e *Effect) ChangesTemplate() bool {
	return e != nil && slices.ContainsFunc(e.changes, fieldChange.inTemplate)
}

// OnlyChangesTemplateOf reports whether the rollback does nothing, or no more than an undo of one workload does.
// Labels do not count, since a chart puts its version in those of every object.
func (f *Forecast) OnlyChangesTemplateOf(workload model.Ref) bool {
	return !slices.ContainsFunc(f.Effects, func(e *Effect) bool {
		goesFurther := func(c fieldChange) bool { return !c.isLabel() && (e.Ref != workload || !c.inTemplate()) }
		isElsewhere := func(r Revert) bool { return e.Ref != workload || !r.inTemplate }
		return e.Fate != Changed || e.Denial != "" || slices.ContainsFunc(e.changes, goesFurther) ||
			slices.ContainsFunc(e.Reverts, isElsewhere)
	})
}

// Same reports whether two forecasts of one rollback found the same things to change. What they change to is left
// out: the target is the same, and admission may answer each dry run differently.
func (f *Forecast) Same(other *Forecast) bool {
	return slices.EqualFunc(f.Effects, other.Effects, func(a, b *Effect) bool {
		sameStart := func(x, y fieldChange) bool { return slices.Equal(x.path, y.path) && x.from == y.from }
		return a.Ref == b.Ref && a.Fate == b.Fate && a.live.uid() == b.live.uid() && a.Denial == b.Denial &&
			slices.EqualFunc(a.changes, b.changes, sameStart) && slices.Equal(a.Claims, b.Claims) &&
			slices.Equal(a.Reverts, b.Reverts)
	})
}
