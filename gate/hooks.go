package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/store"
)

// mostHookLines bounds what is shown of one run of a container. The verdict still quotes how a failed one ended.
const mostHookLines = 200

// hooks shows the logs of the Jobs that a deploy starts, as they run.
type hooks struct {
	// began is by the server's clock, in whole seconds as its own times are.
	began time.Time
	needs []model.Need
	shown map[model.Need]int
}

// follow tells the lines that are new, and returns what has to be read for more. isNews says that this has changed.
func (h *hooks) follow(s *store.Snapshot, n *narrator) (needs []model.Need, isNews bool) {
	if h.shown == nil {
		h.began, h.shown = s.Now.Truncate(time.Second), map[model.Need]int{}
	}
	ask := func(need model.Need) model.Answer {
		needs = append(needs, need)
		return s.Answer(need.Query)
	}
	namespace := s.Scope.Namespace
	if len(s.Scope.Targets) > 0 {
		namespace = cmp.Or(s.Scope.Targets[0].Namespace, namespace)
	}
	for _, object := range ask(model.NeedObjects(model.Ref{Kind: model.JobKind, Namespace: namespace})).Objects {
		job := model.NewJob(object.(*batchv1.Job))
		if job == nil || job.IsScheduled() || job.Created().Before(h.began) || !isOfDeploy(job, s) {
			continue
		}
		pods := model.NeedObjects(model.Ref{Kind: model.PodKind, Namespace: job.Namespace})
		pods.Labels = "controller-uid=" + string(job.Object.UID)
		for _, object := range ask(pods).Objects {
			pod := model.NewPod(object.(*corev1.Pod))
			for i := range pod.Containers {
				if c := &pod.Containers[i]; c.State.Running != nil || c.State.Terminated != nil {
					need := model.NeedLog(model.LogStream, job.Namespace, pod, c)
					h.show(job, need, ask(need), s.Now, n)
				}
			}
		}
	}
	isNews, h.needs = !slices.Equal(h.needs, needs), needs
	return needs, isNews
}

func isOfDeploy(job *model.Job, s *store.Snapshot) bool {
	sharesKey := func(v *model.Verdict) bool { return v.Template != nil && lists.Overlap(v.JobKeys(), job.Keys()) }
	hasNoTarget := len(s.Scope.Targets)+len(s.Scope.Releases) == 0 && s.Scope.Selector == ""
	return hasNoTarget || job.Hook || lists.Overlap(job.Releases(), s.Scope.Releases) || slices.ContainsFunc(s.Verdicts, sharesKey)
}

func (h *hooks) show(job *model.Job, need model.Need, log model.Answer, now time.Time, n *narrator) {
	if log.Version != need.Version {
		return
	}
	lines := log.Log()
	for ; h.shown[need] < min(len(lines), mostHookLines+1); h.shown[need]++ {
		if h.shown[need] == mostHookLines {
			n.say(now, fmt.Sprintf("%s: the rest of its log is left out", job.Ref))
		} else {
			n.say(now, fmt.Sprintf("%s | %s", job.Ref, lines[h.shown[need]]))
		}
	}
}
