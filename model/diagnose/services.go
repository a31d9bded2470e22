package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

// settleGrace lets a deploy write the Service and the workload one after the other.
const settleGrace = 10 * time.Second

var (
	causeServiceSelector = declare(Cause{
		ID: "service-selects-nothing", Stage: Serving, Grace: settleGrace, Topics: []string{"labels"},
		GraceNote: "it is only a warning while old pods carry the traffic",
		Meaning:   "A Service that is meant for the workload selects none of its new pods, and no others.",
		Fix:       "Make the Service's selector and the pods' labels agree.",
	})
	causeServicePort = declare(Cause{
		ID: "service-port-gone", Stage: Serving, Grace: settleGrace, Topics: []string{"port"},
		GraceNote: "the same",
		Meaning:   "A Service sends traffic to a port that the new pods have renamed or left.",
		Fix:       "Make the Service's targetPort and the pods' ports agree.",
	})
)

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
		x.effect, x.grace = Waits, 0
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
func (f *facts) likelyLostServices() (notes []string) {
	for _, lost := range f.lostServices() {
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
		if traffic.Selects(service, f.Template) {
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

func (f *facts) checkSelector(service *model.Service) lostService {
	lost := lostService{Service: service, cause: causeServiceSelector}
	lost.reached = f.lastReached(func(old *corev1.PodTemplateSpec) bool { return traffic.Selects(service, old) })
	certainty := f.meantForIt(service, lost.reached != nil)
	if certainty == traffic.NoSign {
		return lost
	}
	others, known := f.workloadsBehind(service)
	if len(others) > 0 || !known { // it selects elsewhere on purpose, as in a blue-green switch
		return lost
	}
	// Pods may get a label while they run, as a database's leader does, and some pods belong to no workload.
	if lost.reached.Count((*model.Pod).Active) == 0 {
		switch endpoints := f.endpointsOf(service); {
		case endpoints.any:
			return lost
		case !endpoints.known && lost.reached == nil:
			certainty = traffic.Likely
		}
	}
	lost.certainty, lost.how = certainty, describeMismatch(service, f.Template)
	return lost
}

// meantForIt weighs the signs that a Service which does not select the workload is meant to.
func (f *facts) meantForIt(service *model.Service, usedToSelectIt bool) traffic.Certainty {
	stem := model.Stem(f.Name)
	isNamesake, isNamedAfterIt := model.Stem(service.Name) == stem, strings.HasPrefix(service.Name, stem+"-")
	nearlySelects := traffic.NearlySelects(service, f.Template)
	if !isNamesake && !isNamedAfterIt && !usedToSelectIt && !nearlySelects {
		return traffic.NoSign
	}
	// Beside one that does reach the pods at the same ports, it is one for a version or a role that is not there now.
	isSpare := !f.isRouted(service, nil) && slices.ContainsFunc(f.ownServices(), func(own *model.Service) bool {
		return overlap(targetsOf(own), targetsOf(service))
	})
	switch {
	case isNamesake, usedToSelectIt && !isSpare:
		return traffic.Sure
	case isSpare && !usedToSelectIt:
		return traffic.NoSign
	case service.WasEdited() && len(f.ownServices()) == 0 && (isNamedAfterIt || f.isRouted(service, nil) || f.isMisspelt(service)):
		return traffic.Sure
	case usedToSelectIt, nearlySelects && len(f.ownServices()) == 0:
		return traffic.Likely
	}
	return traffic.NoSign
}

// isMisspelt is true of a selector that nearly fits, where what does fit is all of the workload's own selector, or
// nothing else is asked.
func (f *facts) isMisspelt(service *model.Service) bool {
	own, err := labels.Parse(f.Selector)
	return traffic.NearlySelects(service, f.Template) && (len(service.Selector) == 1 || err == nil && own.Matches(service.Selector))
}

func targetsOf(service *model.Service) (targets []intstr.IntOrString) {
	for _, port := range service.Ports {
		targets = append(targets, port.TargetPort)
	}
	return targets
}

func describeMismatch(service *model.Service, template *corev1.PodTemplateSpec) string {
	var wanted, has []string
	for _, key := range traffic.Unmatched(service, template) {
		wanted = append(wanted, key+"="+service.Selector[key])
		if value, ok := template.Labels[key]; ok {
			has = append(has, key+"="+value)
		}
	}
	if len(has) == 0 {
		return "selects " + text.List(wanted, 3) + ", which the pods do not have"
	}
	return "selects " + text.List(wanted, 3) + ", and the pods have " + text.List(has, 3)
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
