// Package services finds Services and routes that do not reach pods which are ready.
package services

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

// settleGrace lets a deploy write the Service and the workload one after the other.
const settleGrace = 10 * time.Second

var (
	causeServiceSelector = diagnose.Declare(diagnose.Cause{
		ID: "service-selects-nothing", Stage: diagnose.Serving, Grace: settleGrace, Topics: []string{"labels"},
		Meaning: "A Service that is meant for the workload selects none of its new pods, and no others.",
		Fix:     "Make the Service's selector and the pods' labels agree.",
	})
	causeServicePort = diagnose.Declare(diagnose.Cause{
		ID: "service-port-gone", Stage: diagnose.Serving, Grace: settleGrace, Topics: []string{"port"},
		Meaning: "A Service sends traffic to a port that the new pods do not have, or with another protocol.",
		Fix:     "Make the Service's targetPort and the pods' ports agree.",
	})
)

var oldPodsCarryTraffic = causeServiceSelector.NoLimit("while old pods carry the traffic").Also(causeServicePort)

// A lostService is one that does not reach the new pods.
type lostService struct {
	*model.Service
	cause     *diagnose.Cause
	certainty traffic.Certainty
	// how follows the Service's name in a sentence.
	how string
	// reached is the latest old revision that it does reach, or nil.
	reached *model.Revision
}

// MissPods finds Services that are meant for the rollout, and surely do not reach it.
func MissPods(pass *diagnose.Pass) *diagnose.Finding {
	lost := lists.First(lists.Filter(lostServices(pass), func(l lostService) bool {
		return l.certainty == traffic.Sure
	}))
	if lost.Service == nil {
		return nil
	}
	name, since := "Service "+lost.Name, model.Latest(lost.Edit.Time, pass.Began(), pass.Completed)
	x := lost.cause.Found(since, name+" reaches no pod", name+" reaches none of its pods: it "+lost.how)
	if carrying := lost.reached.Count(model.Serving); carrying > 0 {
		x.Brief, x.Summary = name+" will reach no pod", name+" will reach none of the new pods: it "+lost.how
		x.Add("All its traffic goes to the %s of %s, and stops when those go.", text.Count(carrying, "pod"),
			lost.reached.Label())
		x.Allow(oldPodsCarryTraffic)
		if pass.Paused || pass.OnlyHeldBackLeft() {
			x.Effect, x.Fix = diagnose.Holds, "Do not let it go on yet. "+x.Fix
		}
	}
	if lost.Edit.Time.After(pass.Began()) && lost.WasEdited() {
		x.Add("The Service was edited %s ago by %s.", pass.Ago(lost.Edit.Time), lost.Edit.Program())
	}
	x.Culprit.Ref = lost.Ref
	x.Suggest(pass.Kubectl("describe", "service", lost.Name))
	return x
}

// NoteLikelyMisses notes the Services that may be meant for the rollout and miss it, where that is too unsure for an
// alarm.
func NoteLikelyMisses(d *diagnose.Diagnosis) (notes []string) {
	for _, lost := range lostServices(d.Pass) {
		if lost.certainty == traffic.Likely {
			notes = append(notes, fmt.Sprintf("Service %s may be meant to reach it, but %s.", lost.Name, lost.how))
		}
	}
	return notes[:min(len(notes), 2)]
}

func lostServices(pass *diagnose.Pass) (lost []lostService) {
	if pass.Wanted == 0 || pass.Template == nil || !pass.Neighbours.Status.Services.Seen() {
		return nil
	}
	for _, service := range nearServices(pass) {
		var l lostService
		if traffic.Selects(service, pass.Template) ||
			pass.Primary != nil && traffic.Selects(service, pass.Primary.Template) {
			l = checkPorts(pass, service)
		} else {
			l = checkSelector(pass, service)
		}
		if l.certainty != traffic.NoSign {
			lost = append(lost, l)
		}
	}
	return lost
}

// nearServices are those with the workload's name, or with a label of its present or previous pods in their selector.
func nearServices(pass *diagnose.Pass) []*model.Service {
	near := slices.Clone(pass.Neighbours.Named[model.Stem(pass.Name)])
	for _, template := range []*corev1.PodTemplateSpec{pass.Template, pass.PreviousTemplate()} {
		if template != nil {
			for key, value := range template.Labels {
				near = append(near, pass.Neighbours.Selecting[model.Label{Key: key, Value: value}]...)
			}
		}
	}
	// A selector of one label that is misspelt has nothing in common with them, so it takes a search.
	if !slices.ContainsFunc(near, func(s *model.Service) bool { return traffic.Selects(s, pass.Template) }) {
		for _, s := range pass.Neighbours.Services {
			if len(s.Selector) == 1 && s.WasEdited() && traffic.NearlySelects(s, pass.Template) {
				near = append(near, s)
			}
		}
	}
	slices.SortFunc(near, func(a, b *model.Service) int { return cmp.Compare(a.Name, b.Name) })
	return lists.Filter(slices.Compact(near), func(s *model.Service) bool {
		return len(s.Selector) > 0 && !traffic.PicksPods(s)
	})
}

// Own select the new pods.
func Own(pass *diagnose.Pass) []*model.Service {
	return lists.Filter(nearServices(pass), func(s *model.Service) bool { return traffic.Selects(s, pass.Template) })
}

// lastReached prefers a revision that is serving.
func lastReached(pass *diagnose.Pass, reaches func(*corev1.PodTemplateSpec) bool) *model.Revision {
	reached := lists.Filter(pass.Old, func(old *model.Revision) bool {
		return old.Template != nil && reaches(old.Template)
	})
	return cmp.Or(lists.First(lists.Filter(reached, func(old *model.Revision) bool { return old.Count(model.Serving) > 0 })), lists.First(reached))
}

// endpoints are what the cluster says that a Service reaches.
type endpoints struct {
	known, any bool
	// ports has the names of the Service's ports that lead somewhere.
	ports []string
}

func endpointsOf(pass *diagnose.Pass, service *model.Service) (found endpoints) {
	answer := pass.AskBySelector(model.EndpointSlice, discoveryv1.LabelServiceName+"="+service.Name)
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

// LeadsNowhere reports whether a Service that selects pods is known to have none.
func LeadsNowhere(pass *diagnose.Pass, service *model.Service) bool {
	if len(service.Selector) == 0 {
		return false
	}
	found := endpointsOf(pass, service)
	return found.known && !found.any
}

// WorkloadsBehind returns the other workloads that a Service selects, with only what their own objects tell.
func WorkloadsBehind(pass *diagnose.Pass, service *model.Service) (behind []*model.Rollout, known bool) {
	known = true
	for _, need := range pass.Neighbours.WorkloadNeeds {
		// A kind that may not be listed is taken to have none, as the user's own workloads are of those that may.
		status := pass.Ask(need).Status
		known = known && status != model.Pending && status != model.NotRecorded
	}
	for _, other := range kinds.Outlines(pass.Neighbours.Workloads) {
		if other.UID() != pass.UID() && traffic.Selects(service, other.Template) {
			behind = append(behind, other)
		}
	}
	slices.SortFunc(behind, func(a, b *model.Rollout) int { return a.Compare(b.Ref) })
	return behind, known
}
