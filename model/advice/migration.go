package advice

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/podspec"
)

// A migration is a hook or an init container that ran with a deploy. Nothing tells what such a program does, so
// each may have changed data in a way that the old version cannot read.
type migration struct {
	name string
	// ended is zero while it runs. For one that keeps failing, it is when it was first tried.
	began, ended time.Time
}

// migration returns the deploy's last to end, or nil if it ran none.
func (d Deploy) migration() *migration {
	all := d.hooks()
	for _, v := range d.Changed {
		all = append(all, initContainers(v)...)
	}
	if len(all) == 0 {
		return nil
	}
	if i := slices.IndexFunc(all, func(m migration) bool { return m.ended.IsZero() }); i >= 0 {
		return &all[i]
	}
	last := slices.MaxFunc(all, func(a, b migration) int { return a.ended.Compare(b.ended) })
	last.began = slices.MinFunc(all, func(a, b migration) int { return a.began.Compare(b.began) }).began
	return &last
}

func (d Deploy) hooks() (ran []migration) {
	if d.Record != nil && len(d.Record.Revisions) > 1 {
		for _, hook := range d.Record.NewHooksSince(d.Previous()) {
			ran = append(ran, migration{"hook " + hook.Name, hook.Began, hook.Ended})
		}
		return ran
	}
	for _, v := range d.Changed {
		if d.Record == nil && v.Owner().Tool != model.ArgoCD && v.HelmRelease().Exists() {
			ran = append(ran, migration{"a hook that rolltop cannot rule out", v.Began(), v.Began()})
		}
		ran = append(ran, jobs(v)...)
	}
	return ran
}

// jobs are those that belong with a workload, and that were made since its previous revision.
func jobs(v *model.Verdict) (ran []migration) {
	const longestHook = 30 * time.Minute
	if len(v.Old) == 0 {
		return nil
	}
	for _, key := range v.JobKeys() {
		for _, job := range v.Neighbours.JobsOf[key] {
			if !job.Created().After(v.Old[0].Created()) || v.Began().Sub(job.Created()) > longestHook {
				continue
			}
			m := migration{name: "Job " + job.Name, began: job.Created()}
			if failure := job.Failure(); failure != nil {
				m.ended = failure.LastTransitionTime.Time
			} else if completed := job.Object.Status.CompletionTime; completed != nil {
				m.ended = completed.Time
			}
			ran = append(ran, m)
		}
	}
	return ran
}

// initContainers are those that have run in a new pod, and that can have done anything new.
func initContainers(v *model.Verdict) (ran []migration) {
	if v.New == nil || len(v.Old) == 0 {
		return nil
	}
	changes := podspec.Diff(v.Old[0].Template, v.Template, podspec.Masked)
	for _, spec := range v.Template.Spec.InitContainers {
		isItsInput := func(change model.Difference) bool {
			isItsOwn := len(change.Path) > 2 && change.Path[1] == "initContainers" && change.Path[2] == spec.Name
			return isItsOwn || change.Path[1] == "volumes" || podspec.IsChecksum(change)
		}
		if spec.RestartPolicy != nil || spec.ImagePullPolicy != corev1.PullAlways && !slices.ContainsFunc(changes, isItsInput) {
			continue
		}
		if m := firstRun(v.New, spec.Name); m != nil {
			ran = append(ran, *m)
		}
	}
	return ran
}

// firstRun returns the earliest run of an init container in a revision's pods, or one that is still going.
func firstRun(revision *model.Revision, name string) (first *migration) {
	for _, pod := range revision.Pods {
		c := pod.Container(func(c *model.Container) bool { return c.Name == name })
		if c == nil || c.State.Running == nil && c.LatestExit() == nil {
			continue
		}
		run := &migration{name: "init container " + name, began: pod.Created, ended: pod.Created}
		switch exit := c.LatestExit(); {
		case exit == nil:
			run.ended = time.Time{}
			return run
		case exit.ExitCode == 0:
			run.ended = exit.FinishedAt.Time
		}
		if first == nil || run.ended.Before(first.ended) {
			first = run
		}
	}
	return first
}

// longEnough is how long old pods must have gone on after a migration for that to show anything.
const longEnough = 10 * time.Second

// spared reports whether an old revision's pods were seen to work after the migration: they stayed ready, and their
// logs were read and show no errors. Being ready is not enough, since few probes read the data.
func (m *migration) spared(w workload, old *model.Revision) bool {
	c := w.Comparison
	if m.ended.IsZero() || c == nil || c.OldRevision != old || c.Old.Sampled == 0 || failsLately(c.Old) {
		return false
	}
	if !c.Old.Until.IsZero() {
		return c.Old.Until.Sub(m.ended) >= longEnough && c.Old.Restarts == 0
	}
	faltered := func(pod *model.Pod) bool {
		return pod.Active() && (!pod.Ready || pod.Container(func(c *model.Container) bool {
			return c.Failure() != nil && !c.Failure().FinishedAt.Time.Before(m.began)
		}) != nil)
	}
	return w.now.Sub(m.ended) >= longEnough && old.Count(model.Serving) > 0 && old.Count(faltered) == 0
}

// failsLately reports whether the end of what was read of a side's logs has any error or 5xx.
func failsLately(side compare.Side) bool {
	const lately = 2 // points of a series
	isAny := func(point float64) bool { return point > 0 }
	return slices.ContainsFunc([]compare.Measure{side.Errors, side.Shares[compare.ServerErrors]}, func(m compare.Measure) bool {
		return slices.ContainsFunc(m.Series[max(0, len(m.Series)-lately):], isAny)
	})
}
