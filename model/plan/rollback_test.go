package plan_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/internal/fixtures/memcluster"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
)

var broken = first.With("web", "bad")

func changed(values memcluster.Values, change func(*memcluster.Values)) memcluster.Values {
	change(&values)
	return values
}

func TestARollbackShowsWhatItWouldLoseAndIsBlockedByIt(t *testing.T) {
	for name, c := range map[string]struct {
		before func(shop)
		want   []string
		// narrowed is the cluster after an undo of the failing templates alone, where that is offered.
		narrowed string
	}{
		"nothing": {
			func(s shop) { s.deploy(broken) },
			[]string{"deployment/web app image web:bad → web:v1", "accepts the change to 1 object", "!blocks:"}, "",
		},
		"a claim": {
			func(s shop) { s.deploy(changed(broken, func(v *memcluster.Values) { v.Uploads = true })) },
			[]string{"persistentvolumeclaim/uploads exists → deleted", "blocks: It deletes persistentvolumeclaim/uploads"},
			"api:v1×2 web:v1×2 uploads helm 2",
		},
		"no claim that its policy keeps": {
			func(s shop) {
				s.deploy(changed(broken, func(v *memcluster.Values) { v.Uploads, v.KeepUploads = true, true }))
			},
			[]string{"uploads exists → kept", "!blocks:"}, "",
		},
		"the claim of a StatefulSet's replica": {
			func(s shop) {
				s.serve(changed(first, func(v *memcluster.Values) { v.Databases = 1 }))
				s.deploy(changed(broken, func(v *memcluster.Values) { v.Databases = 2 }))
			},
			[]string{"persistentvolumeclaim/data-db-1 exists → deleted", "!data-db-0", "blocks: It deletes the data of statefulset/db"},
			"api:v1×2 web:v1×2 data-db-0 data-db-1 helm 3",
		},
		"the claims of a StatefulSet that goes": {
			func(s shop) { s.deploy(changed(broken, func(v *memcluster.Values) { v.Databases = 1 })) },
			[]string{"statefulset/db exists → deleted", "blocks: It deletes the data of statefulset/db: claim data-db-0."},
			"api:v1×2 web:v1×2 data-db-0 helm 2",
		},
		"replicas": {
			func(s shop) { s.deploy(broken); s.byHand("api", scaleTo(5)) },
			[]string{"deployment/api replicas 5 → 2", "blocks: It cuts deployment/api from 5 replicas to 2."},
			"api:v1×5 web:v1×2 helm 2",
		},
		"a hotfix": {
			func(s shop) { s.deploy(broken); s.byHand("api", setImage("hotfix")) },
			[]string{"api:hotfix → api:v1", "blocks: It reverts a change to deployment/api that Helm did not make: app image by kubectl"},
			"api:hotfix×2 web:v1×2 helm 2",
		},
		"no restart by hand": {
			func(s shop) {
				s.deploy(broken)
				s.byHand("api", func(d *appsv1.Deployment) {
					d.Spec.Template.Annotations = map[string]string{podspec.RestartAnnotation: "today"}
				})
			},
			[]string{"!blocks:"}, "",
		},
		"a write that the user may not make": {
			func(s shop) {
				s.deploy(broken.With("api", "v2"))
				s.Denied = memcluster.Ref(model.Deployment, "api")
			},
			[]string{"blocks: Helm would fail half way, at deployment/api", "accepts 1 of Helm's 2 writes"},
			"api:v2×2 web:v1×2 helm 2",
		},
	} {
		inShop(t, name, func(s shop) {
			c.before(s)
			b := s.undo(plan.Request{})
			s.says(s.shown(b), c.want...)
			if b.NarrowingIsSafe != (c.narrowed != "") {
				s.t.Fatalf("an undo of the templates alone is offered: %t", b.NarrowingIsSafe)
			}
			if b.NarrowingIsSafe {
				s.must(s.confirm(s.undo(plan.Request{OnlyFailing: true})))
				s.is(c.narrowed)
			}
		})
	}
}

func TestNamingARevisionPassesNoLoss(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(changed(broken, func(v *memcluster.Values) { v.Uploads = true }))
		s.says(s.shown(s.undo(plan.Request{Revision: 1})), "as you chose", "blocks: It deletes persistentvolumeclaim/uploads")
	})
}

func TestAPlanShowsConfigButNoCredential(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(changed(broken, func(v *memcluster.Values) {
			v.Password = "second-opensesame"
			v.Settings = map[string]string{"MODE": "eager", "API_TOKEN": "opensesame4token", "GREETING": "say " + v.Password}
		}))
		s.says(s.shown(s.undo(plan.Request{})),
			"configmap/settings MODE eager → calm", "API_TOKEN", "GREETING", "secret/login login its value → another", "!opensesame")
	})
}

func TestARollbackIsNotRunIfAnythingShownHasChanged(t *testing.T) {
	for name, meanwhile := range map[string]func(shop){
		"a hotfix":       func(s shop) { s.byHand("api", setImage("hotfix")) },
		"another fix":    func(s shop) { s.byHand("web", setImage("v2")) },
		"a scaling":      func(s shop) { s.byHand("api", scaleTo(4)) },
		"another deploy": func(s shop) { s.deploy(first.With("web", "v3")) },
		"a deletion":     func(s shop) { s.Remove(memcluster.Ref(model.Deployment, "api")) },
		"config": func(s shop) {
			memcluster.Edit(s.Cluster, "kubectl-edit", memcluster.Ref(model.ConfigMap, "settings"),
				func(config *corev1.ConfigMap) { config.Data["MODE"] = "careful" })
		},
	} {
		inShop(t, name, func(s shop) {
			s.deploy(broken)
			b := s.undo(plan.Request{})
			meanwhile(s)
			if err := s.confirm(b); !errors.Is(err, plan.ErrOutdated) || len(s.HelmRuns) > 0 {
				s.t.Errorf("%v, and helm ran as %v", err, s.HelmRuns)
			}
		})
	}
}

func TestWhatOthersWriteDuringADryRunIsNotTakenForTheRollbacks(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(broken)
		web, writes := memcluster.Ref(model.Deployment, "web"), 0
		annotateDuringTheNextTry := func() {
			s.BeforeTry = func(model.Ref) {
				s.BeforeTry, writes = nil, writes+1
				memcluster.Edit(s.Cluster, "operator", web, func(d *appsv1.Deployment) { d.Annotations["checked"] = fmt.Sprint(writes) })
			}
		}
		annotateDuringTheNextTry()
		b := s.undo(plan.Request{})
		s.says(s.shown(b), "web:bad → web:v1", "!checked", "!blocks:")
		annotateDuringTheNextTry()
		s.must(s.confirm(b))
		s.is("api:v1×2 web:v1×2 helm 3")
		if writes != 2 {
			s.t.Errorf("it was written %d times", writes)
		}
	})
}

func TestTheTargetIsNotSimplyThePreviousRevision(t *testing.T) {
	ends := func(s shop, values memcluster.Values, status model.HelmStatus) {
		s.Upgrade(memcluster.Upgrade{Objects: values.Render(), Status: status})
		s.Pass(10 * time.Minute)
	}
	for name, c := range map[string]struct {
		before func(shop)
		want   int
	}{
		"the previous one": {func(s shop) { s.serve(first.With("web", "v2")); s.deploy(broken) }, 2},
		"two bad upgrades": {func(s shop) { s.deploy(first.With("web", "bad-too")); s.deploy(broken) }, 1},
		"one that failed":  {func(s shop) { ends(s, first.With("web", "v2"), model.HelmFailed); s.deploy(broken) }, 1},
		"the same again":   {func(s shop) { s.deploy(broken); ends(s, broken, model.HelmFailed) }, 1},
		"one rolled back past": {func(s shop) {
			s.serve(first.With("web", "v2"))
			s.must(s.confirm(s.undo(plan.Request{Revision: 1})))
			s.Pass(time.Hour)
			s.deploy(broken)
		}, 3},
		"an outage in what the last deploys left alone": {func(s shop) {
			s.serve(first.With("api", "v2"))
			s.serve(first.With("api", "v2").With("web", "v2"))
			s.Outage = "api"
			s.Pass(time.Hour)
			s.deploy(first.With("api", "v2").With("web", "v3"))
		}, 3},
	} {
		inShop(t, name, func(s shop) {
			c.before(s)
			s.says(s.shown(s.undo(plan.Request{})), fmt.Sprint("roll back to Helm's revision ", c.want))
		})
	}
}

func TestWhereHelmKeepsOnlyBadRevisionsTheTemplateGoesBack(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(first.With("web", "bad-too"))
		s.deploy(broken)
		s.Remove(memcluster.Ref(model.Secret, s.History()[2].Secret))
		s.must(s.confirm(s.undo(plan.Request{})))
		s.is("api:v1×2 web:v1×2 helm 3")
	})
}

func TestARollbackKeepsHelmsHistory(t *testing.T) {
	inShop(t, "", func(s shop) {
		for i := range 11 {
			s.deploy(first.With("api", fmt.Sprint("v", i)))
		}
		s.deploy(broken)
		s.must(s.confirm(s.undo(plan.Request{})))
		if kept := len(s.History()); kept != 14 {
			s.t.Errorf("Helm keeps %d revisions", kept)
		}
	})
}

func TestTwoRespondersMakeOneRollback(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(broken)
		ours, theirs := s.undo(plan.Request{}), s.undo(plan.Request{})
		s.BeforeWrite = func() error {
			s.BeforeWrite = nil
			return s.confirm(theirs)
		}
		s.must(s.confirm(ours))
		s.is("api:v1×2 web:v1×2 helm 3")
		if notes := model.UndoNotesOf(s.deployment("web")); len(notes) != 1 {
			s.t.Errorf("the undo is noted as %+v", notes)
		}
	})
}

func TestARetryMakesTheRestartThatARollbackOfConfigStillOwes(t *testing.T) {
	inShop(t, "", func(s shop) {
		s.deploy(changed(first, func(v *memcluster.Values) { v.Settings = map[string]string{"MODE": "eager"} }))
		s.byHand("web", func(d *appsv1.Deployment) {
			d.Spec.Template.Annotations = map[string]string{podspec.RestartAnnotation: "earlier"}
		})
		b := s.undo(plan.Request{})
		s.says(s.shown(b), "deployment/web is then restarted", "!deployment/api is then restarted")
		s.BeforeWrite = func() error {
			if len(s.HelmRuns) > 0 {
				return errors.New("killed")
			}
			return nil
		}
		s.says(fmt.Sprint(s.confirm(b)), "was not restarted", "run the same undo again")

		s.BeforeWrite = nil
		s.Pass(time.Minute)
		s.must(s.confirm(s.undo(plan.Request{})))
		if restarted := s.deployment("web").Spec.Template.Annotations[podspec.RestartAnnotation]; restarted == "earlier" {
			s.t.Error("web was not restarted")
		}
		s.is("api:v1×2 web:v1×2 helm 3")
		if again := s.undo(plan.Request{}); len(again.Plans) > 0 {
			s.t.Errorf("a third undo does more:\n%s", s.shown(again))
		}
	})
}
