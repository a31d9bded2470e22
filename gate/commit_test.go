package gate

import (
	"context"
	"testing"
	"time"

	"github.com/rolltop/rolltop/gate/gatetest"
	"github.com/rolltop/rolltop/model"
)

const earlier, mine, later model.Commit = "aaaaaaa1", "bbbbbbb2", "ccccccc3"

// delivering is a scene of one release under Argo CD. past are the commits that it has deployed, the newest first.
func delivering(from time.Duration, phase model.DeliveryPhase, commit model.Commit, v *model.Verdict, past ...model.Commit) gatetest.Scene {
	r := &model.Release{
		Owner: model.Owner{Tool: model.ArgoCD, Name: "shop"}, Members: []*model.Verdict{v}, ToolState: model.Complete,
		Delivery: model.Delivery{Read: model.Present, Phase: phase, Since: start.Add(from)},
	}
	v.Object.SetAnnotations(map[string]string{model.ArgoTrackingAnnotation: "shop:apps/Deployment:/"})
	if commit != "" {
		r.Delivery.Commits = []model.Commit{commit}
	}
	for _, each := range past {
		r.Delivery.Past = append(r.Delivery.Past, model.PastDelivery{Commit: each})
	}
	switch {
	case phase == "":
		r.Delivery.Read = model.Forbidden
	case phase == model.Suspended:
		r.ToolState = model.Held
	case phase.IsUnderWay():
		r.ToolState = model.Progressing
	case phase.HasFailed():
		r.ToolState, r.Causes = model.Stuck, []model.ReleaseCause{{Cause: model.Cause{Brief: "failed", Summary: "Its sync has failed."}}}
	}
	return gatetest.Scene{From: from, Verdicts: r.Members, Releases: []*model.Release{r}}
}

func servingV1() *model.Verdict { return web("v1", model.Complete, -time.Hour) }

func TestAWaitForACommitJudgesThatCommitAndNoOther(t *testing.T) {
	forMine := changed(byDefault, func(o *Options) { o.Commit = mine[:7] })
	before := delivering(0, model.Delivered, earlier, servingV1(), earlier)
	servingV2 := func() *model.Verdict { return web("v2", model.Complete, 100*second) }
	brokenBefore := func() *model.Verdict {
		return with(web("v1", model.Stuck), func(v *model.Verdict) { v.Object.SetCreationTimestamp(v.New.Object.GetCreationTimestamp()) })
	}
	failedBefore := func(s gatetest.Scene) gatetest.Scene {
		s.Releases[0].Delivery.Past[0].Failed = true
		return s
	}
	neverBegun := delivering(0, model.Delivering, mine, servingV1())
	neverBegun.Releases[0].Delivery.Since = time.Time{}
	checkWaits(t, map[string]waitCase{
		"it comes after a while": {
			forMine, one(before, delivering(100*second, model.Delivered, mine, servingV2())), ExitOK, model.Complete, 131 * second, "it is at aaaaaaa",
		},
		"it mends a release that fails, after a long hook": {
			forMine, one(delivering(0, model.Delivered, earlier, brokenBefore()), delivering(200*second, model.Delivering, mine, brokenBefore()),
				delivering(300*second, model.Delivered, mine, web("v2", model.Complete, 300*second))),
			ExitOK, model.Complete, 331 * second, "",
		},
		"it never comes": {forMine, one(before), ExitPending, model.Progressing, DeployPatience, "no deploy has come"},
		"the tool gives up": {
			forMine, one(before, delivering(9*second, model.DeliveryFailed, mine, servingV1())), ExitFailing, model.Stuck, 39 * second, "sync has failed",
		},
		"further tries give it no more time": {
			forMine, one(delivering(0, model.DeliveryFailed, mine, servingV1()), delivering(20*second, model.Delivering, mine, servingV1()),
				delivering(22*second, model.DeliveryFailed, mine, servingV1())),
			ExitFailing, model.Stuck, 30 * second, "",
		},
		"the commit before has failed": {
			forMine, one(delivering(0, model.DeliveryFailed, earlier, servingV1()), delivering(100*second, model.Delivered, mine, servingV2())),
			ExitOK, model.Complete, 131 * second, "",
		},
		"a failure with no commit begins meanwhile": {
			forMine, one(before, delivering(9*second, model.DeliveryFailed, "", servingV1())), ExitFailing, model.Stuck, 39 * second, "",
		},
		"another has taken its place": {
			forMine, one(delivering(0, model.Delivered, later, servingV1(), later, mine)), ExitFailing, model.Stuck, 0, "ccccccc has taken the place",
		},
		"it has failed, and a revert has left nothing to sync": {
			forMine, one(failedBefore(delivering(0, model.Delivered, later, servingV1(), mine))), ExitFailing, model.Stuck, 0, "has taken the place",
		},
		"it is reverted while the tool still tries": {
			forMine, one(delivering(0, model.Retrying, mine, servingV1()), failedBefore(delivering(9*second, model.Delivered, later, servingV1(), mine))),
			ExitFailing, model.Stuck, 9 * second, "has taken the place",
		},
		"its sync never begins": {forMine, one(neverBegun), ExitPending, model.Progressing, DeployPatience, "no deploy has come"},
		"a later one has changed nothing": {
			forMine, one(delivering(0, model.Delivered, later, servingV1(), mine)), ExitOK, model.Complete, 0, "",
		},
		"the tool is suspended":  {forMine, one(delivering(0, model.Suspended, earlier, servingV1())), ExitPending, model.Held, 0, ""},
		"the app cannot be read": {forMine, one(delivering(0, "", "", servingV1())), ExitUnknown, model.Unknown, 0, "its commit is not known"},
	})
}

func TestRunWaitsForTheDeployThatFollowsAPush(t *testing.T) {
	before := delivering(0, model.Delivered, earlier, servingV1())
	for name, c := range map[string]waitCase{
		"it changes no template": {byDefault, one(before, delivering(100*second, model.Delivered, mine, servingV1())), ExitOK, model.Complete, 101 * second, "waiting for Argo CD"},
		"its hook fails":         {byDefault, one(before, delivering(100*second, model.DeliveryFailed, mine, servingV1())), ExitFailing, model.Stuck, 130 * second, ""},
		"nothing follows":        {byDefault, one(before), ExitPending, model.Progressing, DeployPatience + 10*second, "no deploy has come"},
	} {
		t.Run(name, func(t *testing.T) {
			c.check(t, func(ctx context.Context, o Options) Result { return Run(ctx, c.feeds, &sleep{}, o) })
		})
	}
}
