package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

// settleGrace lets a deploy write the Service and the workload one after the other.
const settleGrace = 10 * time.Second

var (
	causeServiceSelector = declare(Cause{
		ID: "service-selects-nothing", Stage: Serving, Grace: settleGrace, Topics: []string{"labels"},
		Meaning: "A Service that is meant for the workload selects none of its new pods, and no others.",
		Fix:     "Make the Service's selector and the pods' labels agree.",
	})
	causeServicePort = declare(Cause{
		ID: "service-port-gone", Stage: Serving, Grace: settleGrace, Topics: []string{"port"},
		Meaning: "A Service sends traffic to a port that the new pods have renamed or left.",
		Fix:     "Make the Service's targetPort and the pods' ports agree.",
	})
)

var oldPodsCarryTraffic = causeServiceSelector.NoLimit("while old pods carry the traffic").Also(causeServicePort)

// A lostService is one that does not reach the new pods.
type lostService struct {
	*model.Service
	cause     *Cause
	certainty traffic.Certainty
	// how follows the Service's name in a sentence.
	how string
	// reached is the latest old revision that it does reach, or nil.
	reached *model.Revision
}

// servicesLost finds Services that are meant for the rollout, and surely do not reach it.
func servicesLost(f *facts) *finding {
	lost := first(filter(f.lostServices(), func(l lostService) bool { return l.certainty == traffic.Sure }))
	if lost.Service == nil {
		return nil
	}
	name, since := "Service "+lost.Name, model.Latest(lost.Edit.Time, f.Began(), f.Completed)
	x := lost.cause.found(since, name+" reaches no pod", name+" reaches none of its pods: it "+lost.how)
	if carrying := lost.reached.Count(model.Serving); carrying > 0 {
		x.brief, x.summary = name+" will reach no pod", name+" will reach none of the new pods: it "+lost.how
		x.add("All its traffic goes to the %s of %s, and stops when those go.", text.Count(carrying, "pod"), lost.reached.Label())
		x.Allow(oldPodsCarryTraffic)
		if f.Paused || f.onlyHeldBackLeft() {
			x.effect, x.fix = Holds, "Do not let it go on yet. "+x.fix
		}
	}
	if lost.Edit.Time.After(f.Began()) && lost.WasEdited() {
		x.add("The Service was edited %s ago by %s.", f.ago(lost.Edit.Time), lost.Edit.Program())
	}
	x.culprit.Ref = lost.Ref
	x.suggest(f.Kubectl("describe", "service", lost.Name))
	return x
}

// likelyLostServices are those that it would be a false alarm to call.
func likelyLostServices(d *diagnosis) (notes []string) {
	for _, lost := range d.lostServices() {
		if lost.certainty == traffic.Likely {
			notes = append(notes, fmt.Sprintf("Service %s may be meant to reach it, but %s.", lost.Name, lost.how))
		}
	}
	return notes[:min(len(notes), 2)]
}

func (f *facts) lostServices() (lost []lostService) {
	if f.Wanted == 0 || f.Template == nil || !f.Neighbours.Status.Services.Seen() {
		return nil
	}
	for _, service := range f.nearServices() {
		var l lostService
		if traffic.Selects(service, f.Template) || f.Primary != nil && traffic.Selects(service, f.Primary.Template) {
			l = f.checkPorts(service)
		} else {
			l = f.checkSelector(service)
		}
		if l.certainty != traffic.NoSign {
			lost = append(lost, l)
		}
	}
	return lost
}

// nearServices are those with the workload's name, or with a label of its present or previous pods in their selector.
func (f *facts) nearServices() []*model.Service {
	near := slices.Clone(f.Neighbours.Named[model.Stem(f.Name)])
	for _, template := range []*corev1.PodTemplateSpec{f.Template, f.previousTemplate()} {
		if template != nil {
			for key, value := range template.Labels {
				near = append(near, f.Neighbours.Selecting[model.Label{Key: key, Value: value}]...)
			}
		}
	}
	// A selector of one label that is misspelt has nothing in common with them, so it takes a search.
	if !slices.ContainsFunc(near, func(s *model.Service) bool { return traffic.Selects(s, f.Template) }) {
		for _, s := range f.Neighbours.Services {
			if len(s.Selector) == 1 && s.WasEdited() && traffic.NearlySelects(s, f.Template) {
				near = append(near, s)
			}
		}
	}
	slices.SortFunc(near, func(a, b *model.Service) int { return cmp.Compare(a.Name, b.Name) })
	return filter(slices.Compact(near), func(s *model.Service) bool { return len(s.Selector) > 0 && !traffic.PicksPods(s) })
}

// previousTemplate is that of the old pods, or with none of those, of the revision before.
func (f *facts) previousTemplate() *corev1.PodTemplateSpec {
	if len(f.Old) == 0 {
		return nil
	}
	return cmp.Or(f.oldTemplate(), f.Old[0].Template)
}

// ownServices select the new pods.
func (f *facts) ownServices() []*model.Service {
	return filter(f.nearServices(), func(s *model.Service) bool { return traffic.Selects(s, f.Template) })
}

// lastReached prefers a revision that is serving.
func (f *facts) lastReached(reaches func(*corev1.PodTemplateSpec) bool) *model.Revision {
	reached := filter(f.Old, func(old *model.Revision) bool { return old.Template != nil && reaches(old.Template) })
	return cmp.Or(first(filter(reached, func(old *model.Revision) bool { return old.Count(model.Serving) > 0 })), first(reached))
}

// endpoints are what the cluster says that a Service reaches.
type endpoints struct {
	known, any bool
	// ports has the names of the Service's ports that lead somewhere.
	ports []string
}

func (f *facts) endpointsOf(service *model.Service) (found endpoints) {
	answer := f.selected(model.EndpointSlice, discoveryv1.LabelServiceName+"="+service.Name)
	found.known = answer.Status.Seen()
	for _, object := range answer.Objects {
		if slice, ok := object.(*discoveryv1.EndpointSlice); ok && len(slice.Endpoints) > 0 {
			found.any = true
			for _, port := range slice.Ports {
				found.ports = append(found.ports, *cmp.Or(port.Name, new("")))
			}
		}
	}
	return found
}

// workloadsBehind returns the other workloads that a Service selects, with only what their own objects tell.
func (f *facts) workloadsBehind(service *model.Service) (behind []*model.Rollout, known bool) {
	known = true
	for _, need := range f.Neighbours.WorkloadNeeds {
		// A kind that may not be listed is taken to have none, as the user's own workloads are of those that may.
		status := f.ask(need).Status
		known = known && status != model.Pending && status != model.NotRecorded
	}
	for _, other := range kinds.Outlines(f.Neighbours.Workloads) {
		if other.UID() != f.UID() && traffic.Selects(service, other.Template) {
			behind = append(behind, other)
		}
	}
	slices.SortFunc(behind, func(a, b *model.Rollout) int { return a.Compare(b.Ref) })
	return behind, known
}
