package samples

import (
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// RecentDeploys returns those of a release whose effect is still looked for, the latest first. The earlier ones
// go by pod templates, since Helm's superseded revisions are not watched.
func RecentDeploys(r *model.Release, now time.Time) []compare.Deploy {
	latest, isRecent := latestDeploy(r, now)
	if !isRecent {
		return nil
	}
	deploys := []compare.Deploy{latest}
	for _, began := range timeline.TemplateChanges(r) {
		next := deploys[len(deploys)-1].Began
		if next.Sub(began) <= timeline.OneCommand || now.Sub(began) > Recent {
			continue
		}
		changed := lists.Filter(r.Members, func(v *model.Verdict) bool { return !v.Began().Before(began) && v.Began().Before(next) })
		deploys = append(deploys, compare.Deploy{Began: began, LastStart: lastStart(changed)})
	}
	return deploys
}

func latestDeploy(r *model.Release, now time.Time) (deploy compare.Deploy, isRecent bool) {
	latest := timeline.LatestDeploy(r)
	deploy.Began = latest.Began
	// What a deploy broke is not usual just because it came before the undo.
	if undone := timeline.UndoneDeploy(r); now.Sub(undone) < Recent {
		deploy.Began, deploy.Undone = undone, model.Latest(latest.Began, timeline.TakenBack(r)[0].Began())
	}
	if now.Sub(deploy.Began) > Recent {
		return compare.Deploy{}, false
	}
	deploy.LastStart = lastStart(r.Changed)
	if len(r.Changed) == 0 { // it has taken effect without a new pod, as a scaling does
		deploy.LastStart = model.Earliest(latest.Ended, now)
	}
	return deploy, true
}

// lastStart is when the last pod of some rollouts began to serve. Those that a scaling has added since do not count.
func lastStart(changed []*model.Verdict) (last time.Time) {
	for _, v := range changed {
		for _, pod := range v.Pods() {
			if model.Serving(pod) && (v.Completed.IsZero() || pod.Created.Before(v.Completed)) {
				last = model.Latest(last, pod.ReadyChanged)
			}
		}
	}
	return last
}

// deploysOf returns when the recent deploy began that changed a rollout, and a later one that left it alone.
func deploysOf(in Input) (own time.Time, beside compare.Deploy) {
	r, latest := in.Rollout, lists.First(in.Deploys)
	if len(r.Old) > 0 && in.Now.Sub(r.Began()) < Recent {
		own = r.Began()
	}
	switch {
	case latest.Began.After(r.Began()):
		return own, latest
	case !latest.Began.IsZero() && !own.IsZero() && r.Began().Sub(latest.Began) < timeline.OneDeploy && r.StandingUndo() == nil:
		return latest.Began, compare.Deploy{} // with its hooks
	}
	return own, compare.Deploy{}
}

// firstBeside returns the first of several recent deploys that left a rollout alone. Whatever any of them broke
// worked before that one. It is zero unless there are several.
func firstBeside(in Input) (first compare.Deploy) {
	for i, deploy := range in.Deploys {
		if i > 0 && deploy.Began.Sub(in.Rollout.Began()) > timeline.OneCommand {
			first = deploy
		}
	}
	return first
}
