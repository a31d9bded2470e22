package services

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

func checkSelector(pass *diagnose.Pass, service *model.Service) lostService {
	lost := lostService{Service: service, cause: causeServiceSelector}
	lost.reached = lastReached(pass, func(old *corev1.PodTemplateSpec) bool { return traffic.Selects(service, old) })
	certainty := meantForIt(pass, service, lost.reached != nil)
	if certainty == traffic.NoSign {
		return lost
	}
	others, known := WorkloadsBehind(pass, service)
	if len(others) > 0 || !known { // it selects elsewhere on purpose, as in a blue-green switch
		return lost
	}
	// Pods may get a label while they run, as a database's leader does, and some pods belong to no workload.
	if lost.reached.Count((*model.Pod).Active) == 0 {
		switch endpoints := endpointsOf(pass, service); {
		case endpoints.any:
			return lost
		case !endpoints.known && lost.reached == nil:
			certainty = traffic.Likely
		}
	}
	lost.certainty, lost.how = certainty, describeMismatch(service, pass.Template)
	return lost
}

// meantForIt weighs the signs that a Service which does not select the workload is meant to.
func meantForIt(pass *diagnose.Pass, service *model.Service, usedToSelectIt bool) traffic.Certainty {
	stem := model.Stem(pass.Name)
	isNamesake, isNamedAfterIt := model.Stem(service.Name) == stem, strings.HasPrefix(service.Name, stem+"-")
	nearlySelects := traffic.NearlySelects(service, pass.Template)
	if !isNamesake && !isNamedAfterIt && !usedToSelectIt && !nearlySelects {
		return traffic.NoSign
	}
	// Beside one that does reach the pods at the same ports, it is one for a version or a role that is not there now.
	isSpare := !isRouted(pass, service, nil) && slices.ContainsFunc(Own(pass), func(own *model.Service) bool {
		return lists.Overlap(targetsOf(own), targetsOf(service))
	})
	switch {
	case isNamesake, usedToSelectIt && !isSpare:
		return traffic.Sure
	case isSpare && !usedToSelectIt:
		return traffic.NoSign
	case service.WasEdited() && len(Own(pass)) == 0 &&
		(isNamedAfterIt || isRouted(pass, service, nil) || isMisspelt(pass, service)):
		return traffic.Sure
	case usedToSelectIt, nearlySelects && len(Own(pass)) == 0:
		return traffic.Likely
	}
	return traffic.NoSign
}

// isMisspelt is true of a selector that nearly fits, where what does fit is all of the workload's own selector, or
// nothing else is asked.
func isMisspelt(pass *diagnose.Pass, service *model.Service) bool {
	own, err := labels.Parse(pass.Selector)
	return traffic.NearlySelects(service, pass.Template) &&
		(len(service.Selector) == 1 || err == nil && own.Matches(service.Selector))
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
