package live

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A viewer takes every snapshot of a session, as a screen would.
type viewer struct {
	t       *testing.T
	session *Session

	mu   sync.Mutex
	seen []*store.Snapshot
}

var inShop = store.Scope{Namespace: "shop"}

func view(t *testing.T, client *kube.Client, options Options) *viewer {
	if options.Crashed == nil {
		options.Crashed = func(err error) { t.Error(err) }
	}
	v := &viewer{t: t, session: Start(t.Context(), client, options)}
	go func() {
		for {
			select {
			case snapshot := <-v.session.Snapshots():
				v.mu.Lock()
				v.seen = append(v.seen, snapshot)
				v.mu.Unlock()
			case <-t.Context().Done():
				return
			}
		}
	}()
	return v
}

func viewShop(t *testing.T, server *standIn, needs ...model.Need) *viewer {
	return view(t, server.client(), Options{Scope: inShop, Focus: store.Focus{Needs: needs}})
}

// after lets time pass, which takes none, and returns the newest snapshot.
func (v *viewer) after(d time.Duration) *store.Snapshot {
	time.Sleep(d)
	synctest.Wait()
	seen := v.all()
	return seen[len(seen)-1]
}

func (v *viewer) all() []*store.Snapshot {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.seen
}

// showsAfter checks the link and the names of the rollouts.
func (v *viewer) showsAfter(d time.Duration, link store.LinkState, names ...string) *store.Snapshot {
	v.t.Helper()
	snapshot := v.after(d)
	var got []string
	for _, verdict := range snapshot.Verdicts {
		got = append(got, verdict.Name)
	}
	slices.Sort(got)
	if snapshot.Link.State != link || !slices.Equal(got, names) {
		v.t.Fatalf("after %s it shows %v on %+v, want %v on a %s link", d, got, snapshot.Link, names, link)
	}
	return snapshot
}

func (v *viewer) answersAfter(d time.Duration, need model.Need, status model.Status) model.Answer {
	v.t.Helper()
	answer := v.after(d).Answer(need.Query)
	if answer.Status != status {
		v.t.Fatalf("after %s the answer is %q (%s), want %q", d, answer.Status, answer.Error, status)
	}
	return answer
}

func (v *viewer) wasNeverStale() {
	v.t.Helper()
	for _, snapshot := range v.all() {
		if snapshot.Link.State == store.Stale {
			v.t.Fatalf("the link was stale: %s", snapshot.Link.Problem)
		}
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "shop", Name: name} }

func deploymentNamed(name string) *appsv1.Deployment {
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	return &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{Selector: selector}}
}
