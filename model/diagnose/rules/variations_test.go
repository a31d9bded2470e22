package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/store"
)

// A variation is a recording with one thing changed, for moments and clusters that the lab's one node cannot give.
type variation struct {
	*testing.T
	diagnose.Input
	pod *model.Pod
}

func vary(t *testing.T, name string) *variation {
	snapshot, _ := recordings.Final(t, name)
	return variationOf(t, snapshot)
}

func variationOf(t *testing.T, snapshot *store.Snapshot) *variation {
	v := snapshot.Verdicts[0]
	v.Memory = model.Memory{Gone: v.Gone, Actions: v.Actions} // a variation is a first look
	c := &variation{T: t, Input: diagnose.Input{Rollout: v.Rollout, Now: snapshot.Now, Answers: snapshot, Detailed: true}}
	if v.New != nil && len(v.New.Pods) > 0 {
		c.pod = v.New.Pods[0]
	}
	return c
}

func (c *variation) is(state model.State, words string) *model.Verdict {
	c.Helper()
	v := rules.Verdict(c.Input)
	if said := fmt.Sprint(v.Causes, v.Undo.Futility(), v.Undo.Reason, v.Brief); v.State != state || !strings.Contains(said, words) {
		c.Errorf("it is %s, want %s with %q: %s", v.State, state, words, said)
	}
	return v
}

// isSuspect wants a rollout that is overdue, with no proof that it has failed.
func (c *variation) isSuspect(words string) {
	c.Helper()
	v := c.is(model.Progressing, words)
	if v.Health != model.Suspect {
		c.Errorf("it is %s, want suspect: %v", v.Health, v.Causes)
	}
}

// follows makes the next verdict come after another.
func (c *variation) follows(v *model.Verdict) { c.Previous, c.Rollout.FirstSeen = v, v.Observations }

func (c *variation) event(reason, message string) {
	c.Rollout.Events[c.pod.UID] = append(c.Rollout.Events[c.pod.UID], &model.Event{Reason: reason, Message: message, Warning: true, First: c.Now, Last: c.Now})
}

// runs makes the pod's container start again, and be ready.
func (c *variation) runs(restarts int32) {
	container := &c.pod.Containers[0]
	container.Last = container.LatestExit()
	container.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(c.Now)}}
	container.Restarts, container.Ready, c.pod.Ready, c.pod.ReadyChanged = restarts, true, true, c.Now
	c.Rollout.New.Scale.Reported.Ready++
}

func TestACrashLoopDoesNotFlapWhileItsContainerRuns(t *testing.T) {
	c := vary(t, "crash-bad-env")
	c.runs(3)
	c.Now = c.Now.Add(5 * time.Second)
	c.is(model.Stuck, "exit code 1")
	c.Now = c.Now.Add(20 * time.Second)
	c.is(model.Progressing, "")
}

func TestOneCrashIsNoAlarm(t *testing.T) {
	c := vary(t, "crash-bad-env")
	container := &c.pod.Containers[0]
	container.State, container.Last, container.Restarts = corev1.ContainerState{Terminated: container.LatestExit()}, nil, 0
	c.Now = container.State.Terminated.FinishedAt.Time
	c.is(model.Progressing, "It has happened once")
}

func TestAGraceIsStatedAndRunsFromTheObjectsOwnTimes(t *testing.T) {
	c := vary(t, "readiness-wrong-port")
	started := c.pod.Containers[0].State.Running.StartedAt.Time
	c.pod.Containers[0].Spec.Ports = nil // so that nothing says that the port is wrong
	c.Now = started.Add(59 * time.Second)
	c.is(model.Progressing, "once it has lasted 1m")
	c.Now = started.Add(time.Minute)
	c.is(model.Stuck, "connection refused")

	for _, old := range c.Rollout.Old[0].Pods {
		old.Created = old.ReadyChanged.Add(-2 * time.Minute)
	}
	c.is(model.Progressing, "once it has lasted 4m")
}

func TestAProbeThatAMeshHasRewrittenIsNotBlamed(t *testing.T) {
	c := vary(t, "readiness-wrong-port")
	c.pod.Containers[0].Spec.ReadinessProbe.HTTPGet.Port.IntVal = 15020
	c.Now = c.pod.Containers[0].State.Running.StartedAt.Add(30 * time.Second)
	c.is(model.Progressing, "once it has lasted 1m")
}

func TestAGraceDoesNotRunWhileThePodWaitsForANode(t *testing.T) {
	c := vary(t, "registry-name-typo")
	c.pod.Full.Status.StartTime.Time = c.Now
	c.is(model.Progressing, "once it has lasted 45s")
}

func TestLastWeeksEvictionAndTodaysAreNotOneStory(t *testing.T) {
	c := vary(t, "scratch-overflows")
	today := c.Rollout.New.Pods[slices.IndexFunc(c.Rollout.New.Pods, (*model.Pod).Finished)]
	today.Full.Status.Message = "The node was low on resource: memory."
	lastWeek := &model.Pod{UID: "last week", Phase: today.Phase, Full: today.Full, Created: today.Created.Add(-7 * 24 * time.Hour)}
	c.Rollout.New.Pods = append(c.Rollout.New.Pods, lastWeek)
	c.is(model.Progressing, "")
	lastWeek.Created = today.Created
	c.is(model.Stuck, "low on resource")
}

func TestAGoodRevisionsPodIsNeverOfferedForDeletion(t *testing.T) {
	c := vary(t, "sts-undo-trap")
	c.Rollout.New.Reused = false // as if its one good pod had just been rolled forward
	if v := c.is(model.Stuck, "It is an old pod"); v.Undo.Blocker != nil {
		t.Error(v.Undo.Blocker.Name)
	}
}

func TestEveryRuleCopesWithNoNewRevision(t *testing.T) {
	for _, e := range recordings.Expectations(t) {
		if c := vary(t, e.Name); c.Rollout.New != nil && c.Rollout.Pair == nil && e.State != model.Complete {
			c.Rollout.New = nil
			if v := rules.Verdict(c.Input); v.State == model.Complete {
				t.Errorf("%s is complete without its new revision", e.Name)
			}
		}
	}
}

func TestAStatefulSetsOldPodThatExitsBadlyIsNoAlarm(t *testing.T) {
	c := vary(t, "sts-bad-image")
	c.pod.Containers[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	c.Rollout.Events = map[types.UID][]*model.Event{c.Rollout.UID(): {{Reason: "RecreatingFailedPod", Count: 7, First: c.Now, Last: c.Now}}}
	c.is(model.Progressing, "")
	rejection := &model.Event{Reason: "OutOfcpu", Message: "not enough cpu", First: c.Now, Last: c.Now}
	c.Rollout.RemovalEvents = []*model.Event{rejection}
	c.is(model.Progressing, "")
	c.Rollout.RemovalEvents = slices.Repeat(c.Rollout.RemovalEvents, 3)
	c.is(model.Stuck, "(OutOfcpu): not enough cpu")
}

func TestARevisionThatWasSeenToFailIsNotAdvised(t *testing.T) {
	c := vary(t, "two-bad-revisions")
	c.Rollout.Old[0].Pods, c.Rollout.Old[1].Pods = nil, nil
	c.Rollout.Gone = []*model.Pod{{Owner: c.Rollout.Old[0].UID()}}
	if v := c.is(model.Stuck, "not seen to fail"); v.Undo.Target.Number != 1 {
		t.Error(v.Undo.Target.Label())
	}
	c.Rollout.Old = c.Rollout.Old[:1]
	c.is(model.Stuck, "Undo will not help: revision 2 failed too")
}

func TestANodeBeingAddedGetsTime(t *testing.T) {
	c := vary(t, "unschedulable-cpu")
	c.event("TriggeredScaleUp", "pod triggered scale-up")
	c.is(model.Progressing, "A node is being added")
	c.Now = c.Now.Add(time.Hour)
	c.is(model.Stuck, "Insufficient cpu")
}

func TestAMountErrorThatIsOverIsNotTheCause(t *testing.T) {
	c := vary(t, "missing-configmap-volume")
	c.Now = c.Now.Add(time.Second)
	c.event("Pulling", "Pulling image")
	c.is(model.Progressing, "")
}

func TestAVolumeHeldByAnOldPodIsADeadlock(t *testing.T) {
	c := vary(t, "missing-configmap-volume")
	c.Now = c.Now.Add(time.Second)
	c.event("FailedAttachVolume", `Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-old`)
	c.Now = c.Now.Add(20 * time.Second)
	c.is(model.Stuck, "an old pod holds the volume")
}

func TestFailuresOnOneNodeAreNotTheReleases(t *testing.T) {
	c := vary(t, "crash-bad-env")
	twin, healthy := *c.pod, *c.Rollout.Old[0].Pods[0]
	twin.UID, healthy.UID, healthy.Node = "twin", types.UID("healthy"), "node-2"
	c.Rollout.New.Pods = append(c.Rollout.New.Pods, &twin, &healthy)
	c.is(model.Stuck, "only the pods on node node-1 fail")
	twin.Node = "node-3"
	if v := c.is(model.Stuck, "(2 of 3 new pods)"); v.Undo.Futility() != "" {
		t.Error(v.Undo.Futility())
	}
}

func TestTheEditedConfigMapIsNamed(t *testing.T) {
	vary(t, "old-pods-fail-too").is(model.Stuck, "ConfigMap settings, which it reads, was edited")
}

func TestAFinishedReleaseOffersThePreviousRevisionAsUnverified(t *testing.T) {
	if v := vary(t, "healthy").is(model.Complete, "no pod to show"); v.Undo.Target.Number != 1 || podspec.Summarize(v.Changes) != "app: image v1 → v2" {
		t.Errorf("%+v, %v", v.Undo, v.Changes)
	}
}

// An autoscaler raises the generation and leaves no timestamp.
func TestAMomentsLagIsNotADeadController(t *testing.T) {
	c := vary(t, "healthy")
	c.Now = c.Now.Add(24 * time.Hour)
	watched := c.is(model.Complete, "")
	c.Rollout.Observed = false
	if c.follows(c.is(model.Progressing, "")); !c.Previous.Provisional {
		t.Error("at first sight it should look again")
	}
	c.Now = c.Now.Add(time.Second)
	c.is(model.Stuck, "has not looked at the latest change")

	c.follows(watched)
	c.follows(c.is(model.Progressing, ""))
	c.Now = c.Now.Add(14 * time.Second)
	c.is(model.Progressing, "")
	c.Now = c.Now.Add(time.Second)
	c.isSuspect("has not looked at the latest change")
	c.after(5*time.Minute).is(model.Stuck, "has not looked at the latest change")
}

func TestTheTimeLeftComesFromThePace(t *testing.T) {
	c := vary(t, "paused-midway")
	c.Rollout.Paused, c.Rollout.MinReady = false, 0
	c.pod.ReadyChanged = c.Rollout.Began().Add(20 * time.Second)
	c.Now = c.pod.ReadyChanged.Add(5 * time.Second)
	c.is(model.Progressing, "about 35s left")
}

func TestAnUnknownFailureGetsItsStageAndTheClustersWords(t *testing.T) {
	c := vary(t, "missing-secret-key")
	c.pod.Containers[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: "SomethingNew", Message: "the frobnicator is sad"}
	c.Now = c.Now.Add(time.Minute)
	c.is(model.Stuck, "no further than SomethingNew, at container app. The cluster says: the frobnicator is sad.")
}

func TestPullErrorsOfOtherRegistriesAndRuntimes(t *testing.T) {
	for message, id := range map[string]string{
		"unexpected status code https://r.test/v2/app/manifests/v1: 429 Too Many Requests": "image-rate-limited",
		"reading manifest v22 in r.test/app: manifest unknown":                             "image-not-found",
		"requested access to the resource is denied":                                       "image-unauthorized",
		`failed to fetch anonymous token: Get "https://auth.test/token": i/o timeout`:      "registry-unreachable",
		"no image found in manifest list for architecture arm64":                           "image-wrong-platform",
		`"r.test/authorizer:v1": r.test/authorizer:v1: not found`:                          "image-not-found",
		"write /var/lib/containerd/ingest: no space left on device":                        "image-pull-failed",
	} {
		c := vary(t, "image-tag-typo")
		c.pod.Containers[0].Image = "r.test/authorizer:v1"
		c.pod.Containers[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: message}
		c.Now = c.Now.Add(time.Minute)
		c.is(model.Stuck, "{"+id+" ")
	}
}

func TestAnOlderKubeletsPullErrorComesFromItsEvent(t *testing.T) {
	c := vary(t, "image-tag-typo")
	c.pod.Containers[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: `Back-off pulling image "x"`}
	c.is(model.Stuck, "not found in the registry")
}

func TestAnImageThatAWebhookMovedIsNotOutdated(t *testing.T) {
	for image, state := range map[string]model.State{
		"mirror.test:5000/app:v2": model.Complete, "registry.test/app:v2@sha256:00": model.Complete, "registry.test/app@sha256:00": model.Complete,
		"mirror.test/app:v1": model.Held,
	} {
		c := vary(t, "rc-template-edited")
		for _, pod := range c.Rollout.New.Pods {
			pod.Containers[0].Image = image
		}
		c.is(state, "")
	}
}

func TestAConfigMapThatAPodHasStartedWellWithIsNotBlamed(t *testing.T) {
	c := vary(t, "configmap-edited-then-restart")
	c.Rollout.Old[0].Pods[0].Created = c.Now
	if v := c.is(model.Stuck, "crashes"); v.Undo.Caveats() != "" || strings.Contains(v.Causes[0].Summary, "ConfigMap") {
		t.Error(v.Causes[0].Summary, v.Undo.Caveats())
	}
}

func TestALimitInThousandthsOfAByteIsNamed(t *testing.T) {
	c := vary(t, "memory-limit-tiny")
	container := &c.pod.Containers[0]
	container.Spec.Resources.Limits[corev1.ResourceMemory] = resource.MustParse("512m")
	container.Limit = model.UsageOf(container.Spec.Resources.Limits)
	c.Now = c.Now.Add(time.Second)
	c.event("FailedCreatePodSandBox", "device or resource busy")
	c.is(model.Stuck, "512m, is too low for it even to start (db-1). An m is a thousandth of a byte")
}

func TestRequestsOfThePodAsAWholeCount(t *testing.T) {
	c := vary(t, "unschedulable-cpu")
	c.pod.Full.Spec.Resources = &corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("999")}}
	c.is(model.Stuck, "It requests cpu 999")
}

func TestPodsThatWereReplacedOnceOrByScalingAreNoAlarm(t *testing.T) {
	removed := func(c *variation) bool { return slices.Contains(ids(rules.Verdict(c.Input)), "pods-removed") }
	c := vary(t, "taint-keeps-evicting")
	events := c.Rollout.Events[c.Rollout.New.UID()]
	if c.Rollout.Events[c.Rollout.New.UID()] = events[:4]; removed(c) {
		t.Error("after one round")
	}
	if c.Rollout.Events[c.Rollout.New.UID()] = events; !removed(c) {
		t.Error("not after three")
	}
	if c.Rollout.New.Object.GetManagedFields()[0].Time = new(metav1.NewTime(c.Now.Add(-20 * time.Second))); removed(c) {
		t.Error("though it has been scaled since")
	}
	c = vary(t, "taint-keeps-evicting")
	if c.Now = c.Now.Add(time.Minute); removed(c) {
		t.Error("though the pods have outlasted the others")
	}
}

func TestACompleteRolloutTellsOfARecentRestart(t *testing.T) {
	c := vary(t, "healthy")
	container := &c.pod.Containers[0]
	container.Restarts, container.Last = 1, &corev1.ContainerStateTerminated{ExitCode: 3, FinishedAt: metav1.NewTime(c.Now.Add(-time.Minute))}
	if notes := c.is(model.Complete, "").Notes; len(notes) == 0 || !strings.Contains(notes[0], "container app ended 1m ago (Exit 3)") {
		t.Error(notes)
	}
}

func TestARevisionThatIsPassedOverIsNamed(t *testing.T) {
	for name, want := range map[string]string{
		"bad-then-restart":          "It skips revision 2, which has the same image.",
		"undone-to-another-bad-one": "It skips revision 3, which was itself undone.",
	} {
		if got := vary(t, name).is(model.Stuck, "no pod to show").Undo.Caveats(); got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestPodsThatArePinnedToADeadNodeAreNotSaidToBeReplaced(t *testing.T) {
	onHosts := func(hosts ...string) *corev1.Affinity {
		demand := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: hosts}
		terms := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{demand}}}
		return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
		}}
	}
	vary(t, "pinned-to-lost-node").is(model.Stuck, "change the nodeName")

	c := vary(t, "node-lost")
	spec := &c.Rollout.Template.Spec
	spec.NodeSelector = map[string]string{corev1.LabelHostname: "node-1.internal"}
	c.is(model.Degraded, "change the nodeSelector")
	spec.NodeSelector, spec.Affinity = nil, onHosts("node-1")
	c.is(model.Degraded, "change the node affinity")

	spec.NodeSelector, spec.Affinity = map[string]string{corev1.LabelOSStable: "linux"}, onHosts("node-1", "node-2")
	c.is(model.Degraded, "delete it so that its pods are replaced")
}
