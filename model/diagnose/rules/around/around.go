// Package around finds what has changed around a failing pod, outside its template. An undo leaves all of that as it
// is, so an old pod that is still up does not show that the old template could start today.
package around

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/model/traffic"
)

// ChangedObjects adds to a fault the objects that its line of the log bears on, and that have changed shortly before it.
func ChangedObjects(pass *diagnose.Pass, x *diagnose.Finding) {
	if x.Log == "" || pass.Template == nil || x.Effect != diagnose.Blocks {
		return
	}
	serviceLinks(pass, x)
	if messages.IsConnectionTrouble(x.Log) {
		namedServices(pass, x)
		networkPolicies(pass, x)
	}
	if messages.IsRefusedByRBAC(x.Log) {
		roles(pass, x)
	}
}

// change describes an object's last write, if that came shortly before a fault or while it began.
func change(x *diagnose.Finding, ref model.Ref, created time.Time, edit model.Edit) (summary model.ChangeSummary, ok bool) {
	deed, at := "edited", model.Latest(edit.Time, created)
	if !edit.Time.After(created) {
		deed = "created"
	}
	summary = model.ChangeSummary{
		Changes: []model.Difference{{Field: fmt.Sprint(ref.Kind.Name(), " ", ref.Name, " was ", deed)}}, ChangedAt: at, ChangedBy: edit.Program(),
	}
	return summary, x.Since.Sub(at) < timeline.Shortly && at.Sub(x.Since) < timeline.OneCommand
}

// tell reports whether the object is among what changed.
func tell(x *diagnose.Finding, kind model.Kind, object model.Object) bool {
	summary, ok := change(x, model.Ref{Kind: kind, Name: object.GetName()}, object.GetCreationTimestamp().Time, model.LastEdit(object))
	if ok {
		x.Around = append(x.Around, summary)
	}
	return ok
}

// serviceLinks finds a Service whose variables, which the kubelet gives every pod that starts after it, the program
// has taken for its own.
func serviceLinks(pass *diagnose.Pass, x *diagnose.Finding) {
	if x.Container == nil || !hasServiceLinks(pass.Template) {
		return
	}
	for _, link := range linkValue.FindAllStringSubmatch(x.Log, 1) {
		for _, service := range traffic.ServicesNamedIn(pass.Rollout, link[1]) {
			variable := strings.ToUpper(strings.ReplaceAll(service.Name, "-", "_")) + "_PORT"
			x.Add("That value is likely %s, which Kubernetes sets in each new pod because there is a Service %s.", variable, service.Name)
			x.Fix = "Set enableServiceLinks: false, or set " + variable + " in the template."
			if summary, _ := change(x, service.Ref, service.Created, service.Edit); !startedSince(pass, service.Created) {
				x.Around = append(x.Around, summary)
				if previous := pass.PreviousTemplate(); previous != nil && hasServiceLinks(previous) && !sets(previous, variable) {
					x.DoubtUndo(fmt.Sprintf("Undo will not help: a fresh pod of the old revision gets %s too. "+
						"The old pods work only since they are older than Service %s.", variable, service.Name))
				}
			}
		}
	}
}

var linkValue = regexp.MustCompile(`\b(?:tcp|udp)://(\d+\.\d+\.\d+\.\d+):\d+`)

func hasServiceLinks(template *corev1.PodTemplateSpec) bool {
	return template.Spec.EnableServiceLinks == nil || *template.Spec.EnableServiceLinks
}

func sets(template *corev1.PodTemplateSpec, variable string) bool {
	return slices.ContainsFunc(podspec.Containers(&template.Spec), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Env, func(env corev1.EnvVar) bool { return env.Name == variable })
	})
}

// startedSince reports whether a pod that started after some moment serves, which shows that one still can.
func startedSince(pass *diagnose.Pass, moment time.Time) bool {
	return slices.ContainsFunc(pass.AllPods, func(p *model.Pod) bool { return model.Serving(p) && !p.Troubled() && p.Created.After(moment) })
}

func namedServices(pass *diagnose.Pass, x *diagnose.Finding) {
	named, previous := traffic.AddressesNamedIn(pass.Rollout, x.Log), pass.PreviousTemplate()
	if len(named) == 0 {
		return
	}
	address := named[0]
	switch service := pass.Neighbours.Services[address.Service]; {
	case service != nil:
		if summary, ok := change(x, service.Ref, service.Created, service.Edit); ok && service.WasEdited() {
			x.Around = append(x.Around, summary)
		}
	case previous == nil || !pass.Neighbours.Status.Services.Seen():
	case address.IsNamedIn(pass.Rollout, traffic.SettingsOf(previous)):
		x.DoubtUndo("Undo will likely not help: the revision before names Service " + address.Service + " too.")
	case !address.IsNamedIn(pass.Rollout, traffic.SettingsOf(pass.Template)): // it is in the image, or in a file
		x.QuestionUndo("The deploy did not put " + address.Service + " in its settings, so a fresh old pod may need it too.")
	}
}

// networkPolicies goes by those that limit what the pods may reach. Connections that are open outlast a new policy,
// so the old pods may work under it though fresh ones would not.
func networkPolicies(pass *diagnose.Pass, x *diagnose.Finding) {
	policies, _ := diagnose.Lookup[*networkingv1.NetworkPolicy](pass, pass.Beside(model.NetworkPolicy, ""))
	for _, policy := range policies {
		selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
		if err != nil || !slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress) ||
			!selector.Matches(labels.Set(pass.Template.Labels)) {
			continue
		}
		previous := pass.PreviousTemplate()
		switch holdsForOld := previous != nil && selector.Matches(labels.Set(previous.Labels)); {
		case tell(x, model.NetworkPolicy, policy) && holdsForOld:
			x.Add("NetworkPolicy %s limits what its pods may reach, and has just changed.", policy.Name)
			x.DoubtUndo("Undo may not help: NetworkPolicy " + policy.Name + " holds for the old revision too.")
		case previous != nil && !holdsForOld:
			x.Add("NetworkPolicy %s limits what its pods may reach, and did not select the old ones.", policy.Name)
		}
	}
}

// roles goes by the namespace's bindings of the pods' account, and by their Roles.
func roles(pass *diagnose.Pass, x *diagnose.Finding) {
	account := podspec.Account(&pass.Template.Spec)
	bindings, known := diagnose.Lookup[*rbacv1.RoleBinding](pass, pass.Beside(model.RoleBinding, ""))
	bindings = slices.DeleteFunc(bindings, func(binding *rbacv1.RoleBinding) bool {
		return !slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind == rbacv1.ServiceAccountKind && s.Name == account })
	})
	if known && len(bindings) == 0 {
		x.Add("No RoleBinding in namespace %s names its ServiceAccount %s.", pass.Namespace, account)
	}
	hasChanged := false
	for _, binding := range bindings {
		hasChanged = tell(x, model.RoleBinding, binding) || hasChanged
		if binding.RoleRef.Kind != string(model.RoleKind) {
			continue
		}
		found, known := diagnose.Lookup[*rbacv1.Role](pass, pass.Beside(model.RoleKind, binding.RoleRef.Name))
		if known && len(found) == 0 {
			x.Add("RoleBinding %s gives it Role %s, which does not exist.", binding.Name, binding.RoleRef.Name)
		}
		for _, role := range found {
			hasChanged = tell(x, model.RoleKind, role) || hasChanged
		}
	}
	if previous := pass.PreviousTemplate(); hasChanged && previous != nil && podspec.Account(&previous.Spec) == account {
		x.QuestionUndo("The rights of ServiceAccount " + account + " have changed too, and an undo does not restore them.")
	}
}
