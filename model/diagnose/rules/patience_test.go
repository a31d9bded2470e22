package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/store"
)

// Each test here has a wait that is healthy, and the twin of it that is not.

func varyOther(t *testing.T, name string) *variation { return variationOf(t, otherCluster(t, name)) }

func (c *variation) after(d time.Duration) *variation {
	c.Now = c.Now.Add(d)
	return c
}

// tells adds an event of a second later, about the pod's first container if it is one that a container has.
func (c *variation) tells(reason, message string) {
	c.after(time.Second).event(reason, message)
	events := c.Rollout.Events[c.pod.UID]
	e := events[len(events)-1]
	e.Warning = strings.HasPrefix(reason, "Failed")
	if slices.Contains([]string{"Pulling", "Pulled", "Failed"}, reason) {
		e.Container = c.pod.Containers[0].Name
	}
}

func (c *variation) claimTells(reason, message string) {
	c.after(time.Second)
	claim := model.Ref{Kind: model.Claim, Namespace: c.Rollout.Namespace, Name: "data"}
	c.Rollout.Events["pvc1"] = append(c.Rollout.Events["pvc1"],
		&model.Event{Ref: claim, Reason: reason, Message: message, Count: 1, First: c.Now, Last: c.Now})
}

func (c *variation) answers(need model.Need, objects ...model.Object) {
	c.Answers.(*store.Snapshot).Answers[need.Query] = model.Answer{Status: model.Present, Objects: objects}
}

func (c *variation) hasLease(namespace, name string, renewed time.Time) {
	c.answers(model.NeedObjects(model.Ref{Kind: model.Lease, Namespace: namespace, Name: name}), &coordinationv1.Lease{
		Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(renewed)), LeaseDurationSeconds: new(int32(15))},
	})
}

// logs answers the request for the pod's log that the verdict makes at this moment.
func (c *variation) logs(last time.Time, lines ...string) {
	query := model.NeedLog(model.RecentLog, c.Rollout.Namespace, c.pod, c.pod.Suspect()).Query
	answers := c.Answers.(*store.Snapshot).Answers
	answer := model.Answer{Status: model.Present, Lines: new(mask.Log).Mask(mask.RawLines(lines...), nil), LastLogged: last}
	answers[query] = answer
	needs := rules.Verdict(c.Input).Needs
	answer.Version = needs[slices.IndexFunc(needs, func(need model.Need) bool { return need.Query == query })].Version
	answers[query] = answer
}

func (c *variation) condition(kind corev1.PodConditionType) *corev1.PodCondition {
	conditions := c.pod.Full.Status.Conditions
	return &conditions[slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == kind })]
}

func nodeThatIs(status corev1.ConditionStatus, since time.Time, taints ...corev1.Taint) *corev1.Node {
	return &corev1.Node{Spec: corev1.NodeSpec{Taints: taints}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: status, LastTransitionTime: metav1.NewTime(since)},
	}}}
}

func TestAnAutoscalerIsWaitedForUntilItRefuses(t *testing.T) {
	c := vary(t, "no-room-for-two")
	c.hasLease("kube-system", "cluster-autoscaler", c.Now)
	c.is(model.Progressing, "has not refused it")
	c.tells("NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached")
	c.is(model.Stuck, "max node group size reached")

	c = varyOther(t, "karpenter-one-of-two")
	c.after(14*time.Minute).is(model.Progressing, "A node is being added")
	c.after(time.Minute).is(model.Stuck, "none has come")

	c = varyOther(t, "karpenter-one-of-two")
	c.tells("FailedScheduling", `Failed to schedule pod, all available instance types exceed limits for nodepool "default"`)
	c.is(model.Stuck, "exceed limits")
}

func TestOnlyANodeThatHasJustJoinedIsWaitedFor(t *testing.T) {
	c := vary(t, "node-tainted")
	starting := corev1.Taint{Key: "node.cilium.io/agent-not-ready", Effect: corev1.TaintEffectNoSchedule}
	reserved := corev1.Taint{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}
	nodes := model.NeedObjects(model.Ref{Kind: model.Node})
	c.answers(nodes, nodeThatIs(corev1.ConditionTrue, c.Now, starting))
	c.is(model.Progressing, "not ready yet")
	c.answers(nodes, nodeThatIs(corev1.ConditionTrue, c.Now, starting, reserved))
	c.is(model.Stuck, "taint")
	c.answers(nodes, nodeThatIs(corev1.ConditionTrue, c.Now.Add(-time.Hour), starting))
	c.is(model.Stuck, "taint")
}

func TestAPodWaitsForTheRoomThatItsRolloutWillMake(t *testing.T) {
	c := vary(t, "no-room-for-two")
	placed := c.another("placed", "node-1")
	placed.Created, placed.Full.Status = c.Now, corev1.PodStatus{StartTime: new(metav1.NewTime(c.Now))}
	c.is(model.Progressing, "An old pod will make room")
}

func TestNoAlarmRestsOnEventsThatAreStillBeingRead(t *testing.T) {
	for _, name := range []string{"no-room-for-two", "registry-name-typo", "missing-configmap-volume"} {
		c := vary(t, name).after(time.Hour)
		c.Rollout.Events, c.Rollout.Visibility.Events = nil, model.Pending
		c.is(model.Progressing, "")
	}
}

func TestAVolumeIsWaitedForUntilItsProvisionerRefuses(t *testing.T) {
	c := varyOther(t, "wffc-134")
	delete(c.Rollout.Events, "pvc1")
	c.is(model.Stuck, "No scheduler has looked")
	c.claimTells("Provisioning", "External provisioner is provisioning volume")
	c.after(2*time.Minute).is(model.Progressing, "a volume is provisioned")
	c.claimTells("ProvisioningFailed", "rpc error: code = DeadlineExceeded desc = context deadline exceeded")
	c.after(2*time.Minute).is(model.Progressing, "deadline exceeded")
	c.claimTells("ProvisioningFailed", "no such disk type")
	c.is(model.Stuck, "No such disk type")
	c.claimTells("ProvisioningSucceeded", "Successfully provisioned volume")
	c.is(model.Progressing, "")
}

func TestTheSchedulersEarlierRefusalIsOverOnceAVolumeIsBeingMade(t *testing.T) {
	c := vary(t, "no-room-for-two")
	c.pod.Full.Spec.Volumes = varyOther(t, "wffc-134").pod.Full.Spec.Volumes
	c.claimTells("WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	c.is(model.Stuck, "deadlock")
	c.claimTells("Provisioning", "External provisioner is provisioning volume")
	c.is(model.Progressing, "a volume is provisioned")
}

func TestOneVolumesSuccessDoesNotExcuseAnother(t *testing.T) {
	c := varyOther(t, "attach-ok-since")
	c.tells("FailedAttachVolume", `AttachVolume.Attach failed for volume "pvc-2" : the disk does not exist`)
	c.tells("SuccessfulAttachVolume", `AttachVolume.Attach succeeded for volume "pvc-3" `)
	c.after(time.Minute).is(model.Stuck, "the disk does not exist")
	c.tells("SuccessfulAttachVolume", `AttachVolume.Attach succeeded for volume "pvc-2" `)
	c.is(model.Progressing, "")
}

func TestAVolumeGetsTimeToComeOffItsLastNode(t *testing.T) {
	c := varyOther(t, "attach-ok-since")
	c.tells("FailedAttachVolume", `Multi-Attach error for volume "pvc-2" Volume is already used by pod(s) web-69cc97d647-gone`)
	c.after(6*time.Minute).is(model.Progressing, "still on another node")
	c.tells("FailedAttachVolume", `Multi-Attach error for volume "pvc-2" Volume is already used by pod(s) backup-0`)
	c.after(time.Minute).is(model.Stuck, "backup-0")
}

func TestAPullThatIsTriedAgainIsJudgedByThatTry(t *testing.T) {
	c := varyOther(t, "first-reset-after-3m")
	c.after(time.Minute).is(model.Stuck, "connection reset")
	c.tells("Pulling", "Pulling image")
	c.is(model.Stuck, "connection reset")
	c.after(2*time.Minute).is(model.Progressing, "An earlier try failed")
	c.tells("Failed", "Failed to pull image: reset")
	c.is(model.Stuck, "connection reset")
}

func TestTheMomentAfterASlowPullIsNoStall(t *testing.T) {
	c := varyOther(t, "attach-ok-since")
	c.tells("Pulling", "Pulling image")
	c.after(5*time.Minute).tells("Pulled", "Successfully pulled image")
	c.is(model.Progressing, "")
	c.after(2 * time.Minute).isSuspect("no further")
}

func TestAPodWhoseNodeDiedAsItStartedIsTheNodesFault(t *testing.T) {
	c := vary(t, "readiness-path-gone").after(2 * time.Minute)
	node := model.NeedObjects(model.Ref{Kind: model.Node, Name: c.pod.Node})
	c.answers(node, nodeThatIs(corev1.ConditionTrue, c.Now.Add(-time.Hour)))
	c.is(model.Stuck, "404")
	c.answers(node, nodeThatIs(corev1.ConditionUnknown, c.Now.Add(-time.Minute)))
	c.is(model.Stuck, "the deploy is not to blame")
}

func TestAPodGetsItsGraceAnewWhenItsNodeComesBack(t *testing.T) {
	c := vary(t, "node-lost").after(3 * time.Minute)
	containers := c.condition(corev1.ContainersReady)
	containers.Status, containers.LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(c.Now)
	container := &c.pod.Containers[0]
	container.Ready = false
	c.answers(model.NeedObjects(model.Ref{Kind: model.Node, Name: c.pod.Node}), nodeThatIs(corev1.ConditionTrue, c.Now))
	c.is(model.Progressing, "")
	c.after(20*time.Second).is(model.Degraded, "no longer ready")

	container.Restarts = 2
	container.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 255, Reason: "Unknown"}}
	c.is(model.Progressing, "")
}

func TestADaemonSetStopsOnlyWhenDeadNodesUseUpItsBudget(t *testing.T) {
	c := varyOther(t, "ds-moving-past-dead-node")
	c.Rollout.Strategy.MaxUnavailable = 1
	c.is(model.Stuck, "Node node-11 has stopped reporting, which uses up maxUnavailable 1")
}

func TestABrokenOldPodUnderParallelGetsTimeToBeReplaced(t *testing.T) {
	c := varyOther(t, "sts-parallel-135")
	c.Now = c.Rollout.Old[0].Pods[0].Created.Add(20 * time.Second)
	c.is(model.Progressing, "")
}

func TestAStartIsWaitedForWhileItsLogMoves(t *testing.T) {
	c := vary(t, "start-up-hangs").after(3 * time.Minute)
	counts, moves := []string{"loaded shard 3 of 8", "loaded shard 4 of 8"}, []string{"loaded prices", "loaded stock"}
	for _, lines := range [][]string{counts, moves} {
		c.logs(c.Now, lines...)
		c.is(model.Progressing, "Its log shows progress")
		c.logs(c.Now.Add(-61*time.Second), lines...)
		c.isSuspect("connection refused")
	}
	c.after(10 * time.Minute)
	c.logs(c.Now, counts...)
	c.is(model.Progressing, "Its log shows progress")
	c.logs(c.Now, moves...)
	c.is(model.Stuck, "connection refused")
}

func TestReadingALogNeitherRaisesAnAlarmNorTakesOneBack(t *testing.T) {
	c := vary(t, "bound-to-localhost")
	stuck := c.is(model.Stuck, "connection refused")
	query := model.NeedLog(model.RecentLog, c.Rollout.Namespace, c.pod, c.pod.Suspect()).Query
	live := c.Answers.(*store.Snapshot)
	live.Playback, live.Answers[query] = nil, model.Answer{Status: model.Pending}
	c.is(model.Progressing, "")
	c.Previous = stuck
	c.is(model.Stuck, "connection refused")
}

func TestOnePodThatGetsOnDoesNotExcuseAnother(t *testing.T) {
	c := vary(t, "warms-up-behind-404")
	c.another("silent", c.pod.Node)
	c.Rollout.Events["silent"] = c.Rollout.Events[c.pod.UID]
	c.is(model.Stuck, "404")
}

func TestAProbeThatOldPodsPassIsNotWrongInItself(t *testing.T) {
	c := vary(t, "readiness-path-gone")
	c.Rollout.Old[0].Template.Spec.Containers[0].ReadinessProbe = c.pod.Containers[0].Spec.ReadinessProbe
	c.is(model.Progressing, "once it has lasted 1m")
	c.after(time.Minute).is(model.Stuck, "404")
}

func TestASecretMayComeLate(t *testing.T) {
	c := vary(t, "secret-never-comes")
	c.Now = c.pod.Created.Add(30 * time.Second)
	c.is(model.Progressing, "once it has lasted 45s")
	c.after(time.Minute).is(model.Stuck, "does not exist")
	need := model.NeedObjects(model.Ref{Kind: model.Secret, Namespace: c.Rollout.Namespace, Name: "web-tls"})
	need.MetadataOnly = true
	c.answers(need, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(c.Now)}})
	c.after(time.Minute).is(model.Progressing, "The kubelet will try again")
}

func TestADriversSecretIsNamedWithItsNamespace(t *testing.T) {
	c := vary(t, "secret-never-comes")
	c.tells("FailedMount", `MountVolume.MountDevice failed for volume "pvc-1" : failed to find the secret smb in the `+
		`namespace storage with error: secrets "smb" not found`)
	c.after(time.Minute).is(model.Stuck, "Secret smb in namespace storage does not exist")
}

func TestOpenShiftsSchedulerLeaseIsFound(t *testing.T) {
	c := vary(t, "scheduler-down")
	c.answers(model.NeedObjects(model.Ref{Kind: model.Lease, Namespace: "kube-system", Name: "kube-scheduler"}))
	if said := fmt.Sprint(c.after(time.Minute).is(model.Stuck, "not to be found").Causes); strings.Contains(said, "get lease") {
		t.Error(said)
	}
	c.hasLease("openshift-kube-scheduler", "kube-scheduler", c.Now.Add(-time.Minute))
	c.is(model.Stuck, "The scheduler is down")
}

func TestAnInitContainerThatIsNotRestartedIsNoSidecar(t *testing.T) {
	c := vary(t, "unschedulable-cpu")
	spec := &c.pod.Full.Spec
	spec.InitContainers = []corev1.Container{
		{Resources: spec.Containers[0].Resources, RestartPolicy: new(corev1.ContainerRestartPolicyNever)},
	}
	c.is(model.Stuck, "It requests cpu "+spec.Containers[0].Resources.Requests.Cpu().String()+".")
}

func TestAControllerThatIsOneEditBehindIsNotSilent(t *testing.T) {
	c := vary(t, "healthy").after(time.Hour)
	c.Rollout.Observed = false
	for range 20 {
		c.Rollout.Object.SetGeneration(c.Rollout.Object.GetGeneration() + 1)
		c.follows(c.after(time.Second).is(model.Progressing, ""))
	}
	c.after(15 * time.Second).isSuspect("has not looked")
}

func TestOnlyARevisionThatNeverHadAPodIsCalledUntried(t *testing.T) {
	c := vary(t, "switched-off")
	c.is(model.Complete, "It is scaled to zero.")
	c.Rollout.New.Object.SetGeneration(1)
	c.is(model.Complete, "no pod has tried this revision")
}

func TestAPodThatHasServedIsDegradedOnlyFromWhenItStopped(t *testing.T) {
	c := vary(t, "fails-after-rollout").after(5 * time.Minute)
	stopped := c.Now.Add(-84 * time.Second)
	c.Rollout.New.Pods, c.Rollout.Events = c.Rollout.New.Pods[:1], map[types.UID][]*model.Event{}
	c.pod.ReadyChanged, c.Rollout.ShortSince = stopped, stopped
	container := &c.pod.Containers[0]
	container.Limit.Memory = 64 << 20
	container.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{
		Reason: "RunContainerError", Message: "container init was OOM-killed (memory limit too low?)",
	}}
	c.Rollout.New.Scale.Reported.Pods = 1
	if v := c.is(model.Degraded, "has been ready, but now runs out of memory"); !v.Since.Equal(stopped) {
		t.Errorf("since %s ago", c.Now.Sub(v.Since))
	}
}

func TestPodsThatCameAndWentEarlierAreNoAlarm(t *testing.T) {
	for _, name := range []string{"sts-pod-keeps-going", "ds-pod-keeps-going"} {
		if vary(t, name).after(time.Minute).has("pods-removed") {
			t.Errorf("%s: though it has stopped", name)
		}
		c := vary(t, name)
		c.Rollout.Object.GetManagedFields()[0].Time = new(metav1.NewTime(c.Now.Add(-5 * time.Second)))
		if c.has("pods-removed") {
			t.Errorf("%s: though those were of earlier releases", name)
		}
	}
}

func TestAnEarlierPreemptionIsNotBlamed(t *testing.T) {
	c := vary(t, "loses-its-place")
	c.pod.Created = c.pod.Created.Add(5 * time.Minute)
	if v := c.after(6*time.Minute).is(model.Degraded, "hostPort"); v.Blame.IsExternal() {
		t.Error(v.Causes)
	}
}

func TestADaemonSetStaysCompleteAfterAnUpgradeOfTheCluster(t *testing.T) {
	c := vary(t, "ds-after-upgrade").after(time.Hour)
	if updated := c.is(model.Complete, "").Updated(); updated != "1 of 1 updated" {
		t.Error(updated)
	}
}

func TestAnOutageKeepsItsStartWhenItsCauseChanges(t *testing.T) {
	c := vary(t, "two-dead-nodes")
	if c.Rollout.ShortSince.IsZero() {
		t.Fatal("the Deployment's Available condition was not read")
	}
	began := c.is(model.Degraded, "NotReady").Since
	c.after(5 * time.Minute)
	for _, pod := range c.Rollout.New.Pods {
		pod.ReadyChanged = c.Now.Add(-time.Minute)
	}
	if since := c.is(model.Degraded, "NotReady").Since; since.Sub(began).Abs() > 30*time.Second {
		t.Errorf("it began at %s, and is now dated %s", began, since)
	}
}

func TestAPodThatOutlivesAnEvictedOneIsNoRecoveryUntilItServes(t *testing.T) {
	c := vary(t, "scratch-overflows")
	var life time.Duration
	for _, pod := range c.Rollout.New.Pods {
		if pod.Discarded() {
			life = max(life, c.Now.Sub(pod.Created))
		}
	}
	c.after(2*life+time.Minute).is(model.Stuck, "evicted")
}

func TestANodeThatIsDownIsNotCalledFull(t *testing.T) {
	for status, want := range map[corev1.ConditionStatus]string{
		corev1.ConditionUnknown: "back into service", corev1.ConditionTrue: "Make room",
	} {
		c := vary(t, "node-selector-typo")
		node := nodeThatIs(status, c.Now.Add(-time.Hour))
		node.Labels = c.Rollout.Template.Spec.NodeSelector
		c.answers(model.NeedObjects(model.Ref{Kind: model.Node}), node)
		if next := c.is(model.Stuck, "selects").Next; !strings.Contains(next, want) {
			t.Errorf("with a node whose Ready is %s: %s", status, next)
		}
	}
}

func TestANodeThatJoinsAnotherPoolIsNotWaitedFor(t *testing.T) {
	c := varyOther(t, "upcoming-node-no-event")
	c.pod.Full.Spec.NodeSelector = map[string]string{"pool": "web"}
	node := nodeThatIs(corev1.ConditionFalse, c.Now, corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule})
	node.Name, node.Labels = "fresh", map[string]string{"pool": "web"}
	c.answers(model.NeedObjects(model.Ref{Kind: model.Node}), node)
	c.is(model.Progressing, "Node fresh is not ready yet")
	node.Labels["pool"] = "batch"
	c.is(model.Stuck, "No node can take the pod")
}
