package diagnose

import (
	"cmp"
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func paused(f *facts) *finding {
	if !f.Paused {
		return nil
	}
	x := &finding{
		id: "paused", brief: "paused", effect: holds, summary: "It is paused with " + f.Updated(), fix: "Resume it to go on.",
		commands: []model.Command{f.Kubectl("rollout", "resume", f.String())},
	}
	if edit := model.LastEdit(f.Object); edit.Manager != "" && !f.done() {
		x.add("It was last edited %s ago, by %s.", text.Age(f.age(edit.Time)), edit.Program())
	}
	if !f.Observed && f.New != nil && f.CountOld((*model.Pod).Active) == 0 {
		return nil // it may turn out to be complete
	}
	if f.done() {
		x.effect, x.summary, x.fix = remarks, "It is paused, so the next change will not roll out", ""
	}
	return x
}

// heldBack counts the old pods that stay on purpose, once nothing else is left to do.
func (f *facts) heldBack() int32 {
	staying := f.CountOld(func(p *model.Pod) bool { return p.Active() && f.HeldBack(p) })
	if !f.Observed || staying+f.New.Count(f.available) < f.Wanted {
		return 0
	}
	return staying
}

func partitioned(f *facts) *finding {
	staying, partition := f.heldBack(), f.Strategy.Partition
	if f.Strategy.Type != model.RollingUpdate || staying == 0 {
		return nil
	}
	return &finding{
		id: "partition", brief: fmt.Sprintf("partition %d, %s", partition, f.Updated()), effect: holds,
		summary:  fmt.Sprintf("Partition %d keeps %s on the old revision, on purpose: %s", partition, text.Count(staying, "pod"), f.Updated()),
		fix:      "Lower the partition to go on.",
		commands: []model.Command{f.Kubectl("patch", f.String(), "-p", `{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`)},
	}
}

func onDelete(f *facts) *finding {
	if f.Strategy.Type != model.OnDelete || f.heldBack() == 0 {
		return nil
	}
	return &finding{
		id: "on-delete", brief: "OnDelete, " + f.Updated(), effect: holds,
		summary: "The strategy is OnDelete, so a pod is updated only when someone deletes it: " + f.Updated(), fix: "Delete the old pods to go on.",
	}
}

// templateEdited is for the kinds that have no rollouts of their own.
func templateEdited(f *facts) *finding {
	if f.Outdated() == 0 {
		return nil
	}
	return &finding{
		id: "on-delete", brief: "edited, " + f.Updated(), effect: holds, fix: "Delete the old pods to go on.",
		summary: fmt.Sprintf("Its template has a new image, but a %s updates a pod only when someone deletes it: %s", f.Kind, f.Updated()),
	}
}

func nothingWanted(f *facts) *finding {
	switch {
	case f.Wanted > 0 || !f.done():
		return nil
	case f.OnePerNode:
		demands := nodeDemands(&f.Template.Spec)
		return &finding{
			id: "no-nodes", brief: "runs on no node", effect: remarks, topics: []string{"nodeselector", "affinity", "toleration"},
			summary: text.Join(" ", "It runs no pods: no node matches its tolerations and", cmp.Or(demands, "selectors")),
		}
	}
	return &finding{id: "scaled-to-zero", brief: "scaled to zero", effect: remarks, summary: "It is scaled to zero, so no pod has tried this revision"}
}
