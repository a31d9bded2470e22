// Package names looks up the hosts and ports that a program's errors name.
package names

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/diagnose/rules/quotas"
	"github.com/rolltop/rolltop/model/diagnose/rules/services"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

var causeAddressUnknown = diagnose.Declare(diagnose.Cause{
	ID: "address-unknown", Stage: diagnose.Serving, Effect: diagnose.Blocks, Topics: []string{"env"},
	Properties: diagnose.Properties{PodsAreReady: true, NamesAreFollowed: true, ProgramMayCause: true},
	Meaning:    "Its pods are ready, and keep failing to reach a Service, or a port of one, that a variable names and that does not exist.",
	Fix:        "Correct the address, or create the Service.",
})

// AddressUnknown finds ready pods whose errors are about an address that leads nowhere. Many templates have such an
// address for a part that is optional, so it takes the errors to make it a fault.
func AddressUnknown(pass *diagnose.Pass) *diagnose.Finding {
	if !pass.Detailed && pass.Comparison == nil || !pass.Done() || isKnownToBeHarmless(pass.Comparison) {
		return nil
	}
	dead, serving := deadAddresses(pass), lists.Filter(pass.AllPods, model.Serving)
	if len(dead) == 0 || len(serving) == 0 {
		return nil
	}
	pod := serving[0]
	c := pod.Suspect()
	if c.State.Running == nil {
		return nil
	}
	log, _ := podlogs.Recent(pass, pod, c)
	lines := log.Log()
	for _, address := range dead {
		about := lists.Filter(lines[max(0, len(lines)-podlogs.LinesOfExited):], func(line string) bool {
			return address.IsNamedIn(pass.Rollout, line) && messages.IsConnectionTrouble(line) && !compare.IsAboutTelemetry(line)
		})
		if len(about) < 3 {
			continue
		}
		x := causeAddressUnknown.Found(model.Latest(pass.Began(), pod.ReadyChanged), "cannot reach "+written(address),
			fmt.Sprintf("Its pods are ready, but keep failing to reach %s, which %s names", written(address), address.Variable))
		x.Log = diagnose.Quote(logs.Telling(about, len(about)))
		x.Pods, x.FromSample, x.Culprit = []*model.Pod{pod}, true, diagnose.Culprit{Ref: pass.Beside(model.ServiceKind, address.Service)}
		x.Explain = func(out *diagnose.Text) { describe(pass, out, address) }
		if previous := pass.PreviousTemplate(); previous != nil && strings.Contains(traffic.SettingsOf(previous), written(address)) {
			x.DoubtUndo("Undo will not help: the revision before has the same address.")
		}
		return x
	}
	return nil
}

// isKnownToBeHarmless is true if the logs have been weighed, and their errors are old, passing or beside working requests.
func isKnownToBeHarmless(c *model.Comparison) bool {
	if c == nil || c.NewLogs != model.Present && c.NewLogs != model.Pending {
		return false
	}
	lacksOnlyABaseline := []compare.Doubt{compare.NoOldSide, compare.NotDeployed}
	return c.Failure == nil || !slices.Contains(lacksOnlyABaseline, c.Failure.Doubt) || c.RequestsWork()
}

func written(address traffic.Address) string {
	if address.Port == 0 {
		return address.Host
	}
	return fmt.Sprint(address.Host, ":", address.Port)
}

func deadAddresses(pass *diagnose.Pass) []traffic.Address {
	if pass.Template == nil || !pass.Neighbours.Status.Services.Seen() {
		return nil
	}
	return lists.Filter(traffic.AddressesOf(pass.Rollout), func(address traffic.Address) bool {
		service := pass.Neighbours.Services[address.Service]
		return service == nil || lacksPort(service, address.Port)
	})
}

// lacksPort is false of a headless Service, whose name leads to the pods themselves.
func lacksPort(service *model.Service, port int32) bool {
	return port != 0 && len(service.Ports) > 0 && service.ClusterIP != corev1.ClusterIPNone &&
		!slices.ContainsFunc(service.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
}

// Follow says what is at the address that a finding's line of the log cannot reach.
func Follow(pass *diagnose.Pass, x *diagnose.Finding) {
	if pass.Template == nil || !pass.Neighbours.Status.Services.Seen() || x.Properties().NamesAreFollowed || !messages.IsConnectionTrouble(x.Log) {
		return
	}
	if named := traffic.AddressesNamedIn(pass.Rollout, x.Log); len(named) > 0 {
		describe(pass, &x.Text, named[0])
	}
}

func describe(pass *diagnose.Pass, out *diagnose.Text, address traffic.Address) {
	service := pass.Neighbours.Services[address.Service]
	switch {
	case service == nil:
		out.Add("There is no Service %s in namespace %s.", address.Service, pass.Namespace)
		if nearest := nearestService(pass, address.Service); nearest != "" {
			out.Add("The nearest name is %s.", nearest)
		}
		quotas.TellIfFull(pass, out, corev1.ResourceServices)
	case lacksPort(service, address.Port):
		var ports []string
		for _, port := range service.Ports {
			ports = append(ports, fmt.Sprint(port.Port))
		}
		out.Add("Service %s has no port %d: it has %s.", service.Name, address.Port, text.List(ports, 3))
	case services.LeadsNowhere(pass, service):
		out.Add("Service %s exists, but has no endpoints.", service.Name)
	}
}

func nearestService(pass *diagnose.Pass, name string) string {
	var all, stems []string
	for other := range pass.Neighbours.Services {
		if all = append(all, other); strings.HasPrefix(name, other+"-") {
			stems = append(stems, other)
		}
	}
	slices.SortFunc(stems, func(a, b string) int { return len(b) - len(a) })
	return lists.First(append(text.Nearest(name, all), stems...))
}

// NoteNearMisses notes an address that leads nowhere and is nearly one that does, or that the last change brought.
func NoteNearMisses(d *diagnose.Diagnosis) (notes []string) {
	if d.State != model.Complete {
		return nil
	}
	for _, address := range deadAddresses(d.Pass) {
		previous := d.PreviousTemplate()
		isNew := previous != nil && !strings.Contains(traffic.SettingsOf(previous), written(address))
		if isNew || d.Neighbours.Services[address.Service] != nil || nearestService(d.Pass, address.Service) != "" {
			var out diagnose.Text
			describe(d.Pass, &out, address)
			notes = append(notes, fmt.Sprintf("%s names %s. %s", address.Variable, written(address), strings.Join(out.More, " ")))
		}
	}
	return notes[:min(len(notes), 2)]
}
