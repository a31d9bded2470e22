package plan_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
)

func TestAnUnattendedUndoTakesBackOnlyItsOwnDeployAndOnlyOnProof(t *testing.T) {
	const done = "<nil>"
	both := broken.With("api", "v2")
	for name, c := range map[string]struct {
		// The wait begins between deploy and meanwhile.
		deploy, meanwhile func(shop)
		said, cluster     string
	}{
		"a crash": {func(s shop) { s.deploy(both) }, nil, done, "api:v1×2 web:v1×2 helm 3"},
		"a crash beside a new claim": {
			func(s shop) { s.deploy(changed(both, func(v *memcluster.Values) { v.Uploads = true })) }, nil,
			done, "api:v1×2 web:v1×2 uploads helm 2",
		},
		"a crash beside a scaling": {
			func(s shop) { s.deploy(broken) }, func(s shop) { s.byHand("api", scaleTo(5)) }, done, "api:v1×5 web:v1×2 helm 2",
		},
		"an outage that the deploy did not cause": {
			func(s shop) {
				s.serve(first.With("api", "v2"))
				s.Outage = "api"
				s.Pass(time.Hour)
				s.deploy(first.With("api", "v2").With("web", "v2"))
			}, nil, "did not change", "api:v2×2 web:v2×2 helm 3",
		},
		"an outage that hits the old pods too": {
			func(s shop) { s.Outage = "web"; s.deploy(first.With("web", "v2")) }, nil, "fail", "api:v1×2 web:v2×2 helm 2",
		},
		"a second bad deploy": {
			func(s shop) { s.deploy(first.With("web", "bad-too")); s.deploy(broken) }, nil,
			"to go further back would undo more than this deploy", "api:v1×2 web:bad×2 helm 3",
		},
		"another pipeline's deploy": {
			func(s shop) { s.deploy(first.With("web", "v2")) }, func(s shop) { s.deploy(broken) },
			"another deploy has taken over", "api:v1×2 web:bad×2 helm 3",
		},
		"a change by hand": {
			func(s shop) { s.deploy(first.With("web", "v2")) }, func(s shop) { s.byHand("web", setImage("bad")) },
			"another deploy has taken over", "api:v1×2 web:bad×2 helm 2",
		},
		"a deploy of long ago": {
			func(s shop) { s.serve(broken) }, nil, "nothing was deployed just now", "api:v1×2 web:bad×2 helm 2",
		},
		"a migration, with nothing to show that old pods work": {
			func(s shop) {
				s.Upgrade(memcluster.Upgrade{Objects: both.Render(), Hook: "schema"})
				s.Pass(2 * time.Minute)
			}, nil,
			"Decide whether the old version can run on the data", "api:v2×2 web:bad×2 helm 2",
		},
		"a Helm that is still at work": {
			func(s shop) {
				s.Upgrade(memcluster.Upgrade{Objects: broken.Render(), Status: "pending-upgrade"})
				s.Pass(2 * time.Minute)
			}, nil, "Helm may still be at work", "api:v1×2 web:bad×2 helm 2",
		},
	} {
		inShop(t, name, func(s shop) {
			c.deploy(s)
			awaited := s.await()
			if c.meanwhile != nil {
				c.meanwhile(s)
			}
			s.says(fmt.Sprint(s.takeBack(awaited)), c.said)
			s.is(c.cluster)
		})
	}
}

func TestChangedConfigIsNoProofWhereTheRuleDoubtsTheDeploy(t *testing.T) {
	const needsAPerson = "Nothing proves that the deploy is why deployment/web fails"
	for name, c := range map[string]struct {
		known model.Objection
		said  string
	}{
		"it began later":       {model.Objection{Kind: model.TargetUnproven, Gravity: model.Risk}, needsAPerson},
		"its database is down": {model.Objection{Kind: model.NotTheCause, Gravity: model.Doubt}, needsAPerson},
		"only a caveat":        {model.Objection{Kind: model.OtherObjection, Gravity: model.Caveat}, "<nil>"},
	} {
		inShop(t, name, func(s shop) {
			s.deploy(changed(broken, func(v *memcluster.Values) { v.Settings = map[string]string{"MODE": "new"} }))
			back := plan.TakeBack{Awaited: s.await(), Release: s.release()}
			for _, v := range back.Release.Members {
				if v.State.Failing() {
					v.Blame.Objections = model.Objections{c.known}
				}
			}
			_, err := back.Plan(s.t.Context(), s.DryRun(), s.Now())
			s.says(fmt.Sprint(err), c.said)
		})
	}
}

// A history is a shop with a random past.
type history struct {
	shop
	random *rand.Rand
	values memcluster.Values
}

func (h *history) anyOf(choices ...string) string { return choices[h.random.IntN(len(choices))] }

func (h *history) fresh(prefix string) string { return fmt.Sprint(prefix, h.random.IntN(1000)) }

func (h *history) upgrade(isBad bool) {
	v := h.values
	for range h.random.IntN(3) {
		switch h.random.IntN(6) {
		case 0:
			v.Uploads = !v.Uploads
		case 1:
			v.Databases = h.random.Int32N(3)
		case 2:
			v.Replicas = 1 + h.random.Int32N(3)
		case 3:
			v.Settings = map[string]string{"MODE": h.fresh("mode")}
		default:
			v = v.With(h.anyOf("web", "api"), h.fresh("v"))
		}
	}
	h.values = v
	if isBad {
		v = v.With(h.anyOf("web", "api"), h.fresh("bad"))
	}
	h.deploy(v)
}

func (h *history) drift() {
	switch name := h.anyOf("web", "api"); h.random.IntN(12) {
	case 0:
		h.byHand(name, scaleTo(4+h.random.Int32N(2)))
	case 1:
		h.byHand(name, setImage(h.fresh("hotfix")))
	case 2:
		memcluster.Edit(h.Cluster, "kubectl-edit", memcluster.Ref(model.ConfigMap, "settings"),
			func(config *corev1.ConfigMap) { config.Data["MODE"] = h.fresh("by-hand") })
	case 3:
		h.Outage = name
		h.Pass(time.Minute)
	}
}

// facts has each claim, count, image and setting by name.
func (s shop) facts() map[string]string {
	facts := map[string]string{}
	for _, kind := range []model.Kind{model.Claim, model.Deployment, model.StatefulSet, model.ConfigMap} {
		for _, object := range s.List(kind, "") {
			switch name := kinds.RefOf(object).String(); object := object.(type) {
			case *corev1.PersistentVolumeClaim:
				facts["claim "+name] = string(object.UID)
			case *appsv1.Deployment:
				facts["replicas "+name] = fmt.Sprint(*object.Spec.Replicas)
				facts["image "+name] = object.Spec.Template.Spec.Containers[0].Image
			case *appsv1.StatefulSet:
				facts["replicas "+name] = fmt.Sprint(*object.Spec.Replicas)
			case *corev1.ConfigMap:
				facts["setting "+name] = object.Data["MODE"]
			}
		}
	}
	return facts
}

func TestAnUnattendedUndoLosesNothingAndTouchesOnlyWhatItsDeployDid(t *testing.T) {
	var throughHelm, templatesOnly int
	for seed := range uint64(80) {
		inShop(t, fmt.Sprint("seed ", seed), func(s shop) {
			h := &history{s, rand.New(rand.NewPCG(seed, 24)), first}
			for range h.random.IntN(3) {
				h.upgrade(h.random.IntN(6) == 0)
				s.Pass(time.Hour)
			}
			h.drift()
			beforeDeploy := s.facts()
			h.upgrade(h.random.IntN(6) > 0)
			awaited, deployed := s.await(), s.facts()
			h.drift()
			if h.random.IntN(10) == 0 {
				h.upgrade(true)
			}
			beforeUndo, writes, cutAt := s.facts(), 0, h.random.IntN(8)
			s.BeforeWrite = func() error {
				if writes++; writes == cutAt {
					return errors.New("cut off")
				}
				return nil
			}
			for range 3 { // a pipeline's step may be run again
				_ = s.takeBack(awaited)
				s.Pass(2 * time.Minute)
			}

			after := s.facts()
			for _, fact := range slices.Sorted(maps.Keys(beforeUndo)) {
				was, is := beforeUndo[fact], after[fact]
				isDeploysOwn := was == deployed[fact] && was != beforeDeploy[fact]
				if was != is && (!isDeploysOwn || fact[:5] == "claim" || fact[:8] == "replicas" && is < was) {
					s.t.Errorf("%s went from %q to %q. The deploy took it from %q to %q", fact, was, is, beforeDeploy[fact], deployed[fact])
				}
			}
			switch {
			case len(s.HelmRuns) > 1:
				s.t.Errorf("helm ran as %v", s.HelmRuns)
			case len(s.HelmRuns) == 1:
				throughHelm++
			case !maps.Equal(beforeUndo, after):
				templatesOnly++
			}
		})
	}
	if t.Logf("%d through Helm, %d of templates alone", throughHelm, templatesOnly); throughHelm < 10 || templatesOnly < 10 {
		t.Error("too few undos were made for this to show anything")
	}
}
