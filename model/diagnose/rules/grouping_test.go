package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// another adds a copy of the variation's pod, on a node.
func (c *variation) another(name, node string) *model.Pod {
	twin := *c.pod
	twin.Name, twin.UID, twin.Node, twin.Full = name, types.UID(name), node, c.pod.Full.DeepCopy()
	c.Rollout.New.Pods = append(c.Rollout.New.Pods, &twin)
	return &twin
}

func TestEachDeadNodeIsToldWithItsOwnPods(t *testing.T) {
	c := vary(t, "crash-bad-env")
	c.pod.Full.Status.StartTime = nil
	c.Now = c.Now.Add(time.Minute)
	c.another("second", "node-2")
	c.another("third", "node-2")
	causes := c.is(model.Stuck, "has not taken on").Causes
	if len(causes) != 2 || causes[0].Culprit.Name != "node-2" || !slices.Equal(causes[0].Pods, []string{"second", "third"}) {
		t.Fatalf("%+v", causes)
	}
	if told := fmt.Sprint(causes[1]); len(causes[1].Pods) != 1 || strings.Contains(told, "node-2") {
		t.Error(told)
	}

	for i := range 10 {
		c.another(fmt.Sprint("more-", i), fmt.Sprint("zone-b-", i))
	}
	if causes := c.is(model.Stuck, "The like goes for 9 pods more").Causes; len(causes) != 3 {
		t.Errorf("%d causes for a zone that is down", len(causes))
	}
}

func TestPodsAreGroupedByTheSchedulersReasonsAndNotItsCounts(t *testing.T) {
	c := vary(t, "unschedulable-cpu")
	refuse := func(name, message string) {
		conditions := c.another(name, "").Full.Status.Conditions
		conditions[slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })].Message = message
	}
	refuse("alike", "0/2 nodes are available: 2 Insufficient cpu.")
	refuse("unlike", "0/2 nodes are available: 2 Too many pods.")
	causes := c.is(model.Stuck, "Too many pods").Causes
	if len(causes) != 2 || !slices.Contains(causes[0].Pods, "alike") || !slices.Equal(causes[1].Pods, []string{"unlike"}) {
		t.Errorf("%+v", causes)
	}
}

func TestOneCaveatDoesNotHideAnother(t *testing.T) {
	c := vary(t, "bad-then-restart")
	c.Rollout.Template.Spec.Containers[0].Name = "other"
	caveat := c.is(model.Stuck, "something injects it").Undo.Caveats()
	if !strings.Contains(caveat, "skips revision 2") || !strings.Contains(caveat, "may get container app") {
		t.Error(caveat)
	}
}

func TestRequestsCountOverheadAndSidecars(t *testing.T) {
	c := vary(t, "unschedulable-cpu")
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	spec := &c.pod.Full.Spec
	spec.Overhead = cpu("1")
	spec.InitContainers = []corev1.Container{
		{Resources: corev1.ResourceRequirements{Limits: cpu("20")}, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)},
		{Resources: corev1.ResourceRequirements{Requests: cpu("9000")}},
	}
	c.is(model.Stuck, "It requests cpu 9021")
}
