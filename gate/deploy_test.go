package gate

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/gate/gatetest"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/store"
)

// start is when the fake clock begins.
var start = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// web is a Deployment that runs an image, and whose pods have been ready since some times after the start.
func web(image string, state model.State, readyAt ...time.Duration) *model.Verdict {
	d := &appsv1.Deployment{}
	d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: image}}
	revision := &model.Revision{Ref: model.Ref{Name: "web-" + image}, Object: &appsv1.ReplicaSet{}}
	revision.Object.SetCreationTimestamp(metav1.NewTime(start.Add(time.Duration(image[1]) * time.Second)))
	for i, at := range readyAt {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprint(image, i))}}
		pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(start.Add(at))},
		}
		revision.Pods = append(revision.Pods, model.NewPod(pod))
	}
	v := &model.Verdict{State: state, Health: model.Verified, Rollout: &model.Rollout{
		Ref: model.Ref{Kind: model.Deployment, Name: "web"}, Object: d, Template: &d.Spec.Template, New: revision,
		Observed: true, Wanted: int32(len(readyAt)), Visibility: model.Visibility{Pods: model.Present, Revisions: model.Present},
	}}
	if state.Failing() {
		v.Causes = []model.Cause{{Summary: "It crashes.", Log: "FATAL: no database"}}
	}
	return v
}

func named(name string, v *model.Verdict) *model.Verdict {
	v.Name = name
	return v
}

func with(v *model.Verdict, change func(*model.Verdict)) *model.Verdict {
	change(v)
	return v
}

var byDefault = Options{Until: Finished, FailAfter: 30 * second, Settle: 30 * second}

func changed(options Options, change func(*Options)) Options {
	change(&options)
	return options
}

func one(scenes ...gatetest.Scene) []Feed { return []Feed{cluster(scenes...)} }

// A pass that comes later than the first look takes one second more, for the list that is read afresh.
func TestAWaitWatchesEachNewPod(t *testing.T) {
	starting, up := web("v2", model.Progressing), web("v2", model.Complete, 5*second)
	unwatched := gatetest.Scene{From: 8 * second, Verdicts: []*model.Verdict{web("v2", model.Degraded)}, Unwatched: true}
	tooEarly := &model.Comparison{Comparison: compare.Comparison{Failure: &compare.Failure{Doubt: compare.TooEarly}}}
	checkWaits(t, map[string]waitCase{
		"it stays up":          {byDefault, one(showing(0, starting), showing(5*second, up)), ExitOK, model.Complete, 36 * second, "watching"},
		"it finished long ago": {byDefault, one(showing(0, web("v2", model.Complete, -time.Hour))), ExitOK, model.Complete, 0, ""},
		"it finished just before": {
			byDefault, one(showing(0, web("v2", model.Complete, -20*second))), ExitOK, model.Complete, 11 * second, "",
		},
		"with no settling": {
			changed(byDefault, func(o *Options) { o.Settle = 0 }), one(showing(0, starting), showing(5*second, up)),
			ExitOK, model.Complete, 6 * second, "",
		},
		"it crashes after a while": {
			byDefault, one(showing(0, starting), showing(5*second, up), showing(25*second, web("v2", model.Degraded))),
			ExitFailing, model.Degraded, 55 * second, "It crashes",
		},
		"it restarts between two snapshots": {
			byDefault, one(showing(0, starting), showing(5*second, up), showing(25*second, web("v2", model.Complete, 24*second))),
			ExitOK, model.Complete, 56 * second, "",
		},
		"it is scaled up": {
			byDefault, one(showing(0, starting), showing(5*second, up), showing(15*second, web("v2", model.Progressing, 5*second, time.Hour)),
				showing(20*second, web("v2", model.Complete, 5*second, 20*second))),
			ExitOK, model.Complete, 36 * second, "",
		},
		"its errors are undecided": {
			byDefault, one(showing(0, with(web("v2", model.Complete, 0), func(v *model.Verdict) { v.Comparison = tooEarly }))),
			ExitOK, model.Complete, 121 * second, "",
		},
		"its watch has gone silent": {
			byDefault, one(showing(0, starting), showing(5*second, up), unwatched), ExitFailing, model.Degraded, 66 * second, "",
		},
	})
}

func TestAFixIsGivenTimeToMendWhatItLeftAlone(t *testing.T) {
	// The deploy of api begins at the start, and takes a minute.
	scene := func(from time.Duration, worker model.State, failingSince time.Duration) gatetest.Scene {
		api, lastStart := named("api", web("v2", model.Progressing)), start
		if from >= time.Minute {
			api, lastStart = named("api", web("v2", model.Complete, time.Minute)), start.Add(time.Minute)
		}
		v := named("worker", web("v1", worker, -time.Hour))
		v.Object.SetUID("worker")
		if v.Comparison = (&model.Comparison{DeployedBeside: lastStart}); worker.Failing() {
			v.Comparison.Failure = &compare.Failure{Since: start.Add(failingSince)}
		}
		release := &model.Release{
			Members: []*model.Verdict{api, v}, Changed: []*model.Verdict{api}, ToolState: model.Complete,
			History: []model.HelmRevision{{Number: 3, Created: start, Status: model.HelmDeployed}},
		}
		return gatetest.Scene{From: from, Verdicts: release.Members, Releases: []*model.Release{release}}
	}
	failing := func(since time.Duration) []gatetest.Scene {
		return []gatetest.Scene{scene(0, model.Degraded, since), scene(time.Minute, model.Degraded, since)}
	}
	checkWaits(t, map[string]waitCase{
		"it does": {
			byDefault, one(append(failing(-time.Minute), scene(2*time.Minute, model.Complete, 0))...), ExitOK, model.Complete, 121 * second, "",
		},
		"it does not":          {byDefault, one(failing(-time.Minute)...), ExitFailing, model.Degraded, 3 * time.Minute, ""},
		"it is what breaks it": {byDefault, one(failing(0)...), ExitFailing, model.Degraded, 30 * second, ""},
	})
}

func TestAWaitBelongsToOneDeploy(t *testing.T) {
	ours := showing(0, web("v2", model.Progressing))
	fromNow := changed(byDefault, func(o *Options) { o.SettleFromNow = true })
	ofManifest := changed(byDefault, func(o *Options) { o.Match, o.Manifests = true, expecting(web("v2", model.Complete), "v2") })
	old := showing(0, web("v1", model.Complete, -time.Hour))
	checkWaits(t, map[string]waitCase{
		"it is rolled back": {
			byDefault, one(ours, showing(9*second, web("v1", model.Complete, -time.Hour))), ExitFailing, model.Stuck, 9 * second, "rolled back",
		},
		"it is rolled back to a revision of the same second": {
			byDefault, one(ours, showing(9*second, with(web("v1", model.Complete, -time.Hour), func(v *model.Verdict) {
				v.New.Object, v.New.Reused = ours.Verdicts[0].New.Object, true
			}))), ExitFailing, model.Stuck, 9 * second, "rolled back",
		},
		"another takes over": {
			byDefault, one(ours, showing(9*second, web("v3", model.Progressing))), ExitFailing, model.Stuck, 9 * second, "taken over",
		},
		"another takes over from the manifest": {
			ofManifest, one(ours, showing(9*second, web("v3", model.Progressing))), ExitFailing, model.Stuck, 9 * second, "taken over",
		},
		"it comes after the wait began": {
			fromNow, one(old, showing(9*second, web("v2", model.Complete, 9*second))), ExitOK, model.Complete, 40 * second, "",
		},
		"the manifest comes late": {
			ofManifest, one(old, showing(9*second, web("v2", model.Complete, 9*second))),
			ExitOK, model.Complete, 40 * second, "app image is v1, not v2",
		},
		"the manifest never comes": {ofManifest, one(old), ExitPending, model.Progressing, DeployPatience, "no deploy has come"},
		"a status of a manifest that has not come": {
			changed(ofManifest, func(o *Options) { o.Until = Judged }), one(old), ExitPending, model.Progressing, 0, "",
		},
	})
}

func TestWhatWasNotSeenIsNoPass(t *testing.T) {
	grounded := func(ground model.Ground) gatetest.Scene {
		return showing(0, with(web("v2", model.Complete, -time.Hour), func(v *model.Verdict) {
			v.Health, v.Grounds = ground.Health, []model.Ground{ground}
		}))
	}
	noLogs := grounded(model.Ground{Aspect: model.LogsAspect, Health: model.Unchecked, Unread: model.Forbidden})
	suspect := grounded(model.Ground{Aspect: model.LogsAspect, Health: model.Suspect, Detail: "9 errors a minute"})
	strict := changed(byDefault, func(o *Options) { o.Strict = true })
	refused := gatetest.Scene{From: 5 * second, Link: store.Link{State: store.Stale, Problem: "your credentials have expired", Hopeless: true}}
	away := with(web("v2", model.Stuck), func(v *model.Verdict) { v.Causes[0].ControllerIsAway = true })
	checkWaits(t, map[string]waitCase{
		"logs that are forbidden": {byDefault, one(noLogs), ExitOK, model.Complete, 0, ""},
		"those, with a settling that was asked for": {
			changed(byDefault, func(o *Options) { o.SettleFromNow = true }), one(noLogs), ExitUnknown, model.Unknown, 31 * second, "could not check",
		},
		"Services whose request failed": {
			byDefault, one(grounded(model.Ground{Aspect: model.ServicesAspect, Health: model.Unchecked, Unread: model.Failed})),
			ExitUnknown, model.Unknown, 0, "were not checked",
		},
		"a doubt":                {byDefault, one(suspect), ExitOK, model.Complete, 0, ""},
		"a doubt, strictly":      {strict, one(suspect), ExitFailing, model.Complete, 0, "is suspect (logs: 9 errors a minute)"},
		"no logs, strictly":      {strict, one(noLogs), ExitFailing, model.Complete, 0, "is unchecked"},
		"all verified, strictly": {strict, one(showing(0, web("v2", model.Complete, -time.Hour))), ExitOK, model.Complete, 0, ""},
		"a token that has expired": {
			byDefault, one(showing(0, web("v2", model.Progressing)), refused), ExitUnknown, model.Unknown, 20 * second, "have expired",
		},
		"a controller that is away for a minute": {
			byDefault, one(showing(0, away), showing(time.Minute, web("v2", model.Complete, time.Minute))), ExitOK, model.Complete, 91 * second, "",
		},
		"one that stays away": {byDefault, one(showing(0, away)), ExitFailing, model.Stuck, 150 * second, ""},
	})
}

// A sleep is a command that takes 10 seconds and a half.
type sleep struct {
	ending  error
	started bool
}

func (s *sleep) Start() error {
	s.started = true
	return nil
}

func (s *sleep) Wait() error {
	time.Sleep(10*second + second/2)
	return s.ending
}

func TestRunJudgesExactlyWhatItsCommandChanged(t *testing.T) {
	old := func() *model.Verdict { return web("v1", model.Complete, -time.Hour) }
	broken := func() *model.Verdict { return named("other", web("v1", model.Degraded)) }
	late := gatetest.Scene{From: 10 * second, Verdicts: []*model.Verdict{web("v2", model.Stuck)}, Unwatched: true}
	for name, c := range map[string]struct {
		ending error
		waitCase
	}{
		"a good deploy": {nil, waitCase{
			byDefault, one(showing(0, old()), showing(5*second, web("v2", model.Complete, 5*second))), ExitOK, model.Complete, 36 * second, "",
		}},
		"a first install": {nil, waitCase{
			byDefault, one(showing(0), showing(5*second, web("v1", model.Complete, 5*second))), ExitOK, model.Complete, 36 * second, "",
		}},
		"two writes of one command": {nil, waitCase{
			byDefault, one(showing(0, old()), showing(2*second, web("v2", model.Progressing)), showing(5*second, web("v3", model.Complete, 5*second))),
			ExitOK, model.Complete, 36 * second, "",
		}},
		"a write that the watch has yet to bring": {nil, waitCase{
			byDefault, one(showing(0, old()), late), ExitFailing, model.Stuck, 41 * second, "It crashes",
		}},
		"beside one that was broken before": {nil, waitCase{
			byDefault, one(showing(0, old(), broken()), showing(5*second, web("v2", model.Complete, 5*second), broken())),
			ExitOK, model.Complete, 36 * second, "other was degraded before",
		}},
		"the same broken deploy again": {nil, waitCase{
			byDefault, one(showing(0, web("v2", model.Stuck))), ExitFailing, model.Stuck, 41 * second, "changed no pod template",
		}},
		"one that it breaks without changing it": {nil, waitCase{
			byDefault, one(showing(0, old()), showing(5*second, web("v1", model.Degraded))), ExitFailing, model.Degraded, 35 * second, "",
		}},
		"a command that fails": {errors.New("exit status 7"), waitCase{
			byDefault, one(showing(0, old())), ExitFailing, model.Stuck, 11 * second, "the command failed: exit status 7",
		}},
		"a tool that rolls back by itself": {errors.New("exit status 1"), waitCase{
			byDefault, one(showing(0, old()), showing(2*second, web("v2", model.Stuck)), showing(8*second, old())),
			ExitFailing, model.Stuck, 11 * second, "has been rolled back: It crashes. Log: FATAL: no database",
		}},
		"a script that rolls back and succeeds": {nil, waitCase{
			byDefault, one(showing(0, old()), showing(2*second, web("v2", model.Progressing)), showing(8*second, old())),
			ExitFailing, model.Stuck, 11 * second, "the deploy was rolled back",
		}},
		"another deploy after it": {nil, waitCase{
			byDefault, one(showing(0, old()), showing(2*second, web("v2", model.Progressing)), showing(20*second, web("v3", model.Progressing))),
			ExitFailing, model.Stuck, 20 * second, "taken over",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c.check(t, func(ctx context.Context, o Options) Result { return Run(ctx, c.feeds, &sleep{ending: c.ending}, o) })
		})
	}
}

func TestRunDeploysNothingThatItCouldNotWatch(t *testing.T) {
	command, c := &sleep{}, waitCase{byDefault, one(down(0)), ExitUnknown, model.Unknown, 0, "connection refused"}
	c.check(t, func(ctx context.Context, o Options) Result { return Run(ctx, c.feeds, command, o) })
	if command.started {
		t.Error("the command was run")
	}
}
