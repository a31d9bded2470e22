package plan

import (
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// A Driver is how the actions on a tool's kind of workload differ from those on a Deployment. Where a field is left
// out, they do not differ.
type Driver struct {
	// Workload names one in a sentence, as in "only an Argo Rollout can". It is needed only with actions of its own.
	Workload string
	// Forbids is asked before anything else. It says why an action must not be taken, or returns nil.
	Forbids func(model.Action, *model.Verdict) error
	// Actions take the place of the usual ones, on which they can build through Usual.
	Actions map[model.Action]Handler

	// Kubectl gives the command that stands for "kubectl rollout" with some words, such as pause.
	Kubectl func(r *model.Rollout, words ...string) model.Command
	// EvictPods is the restart of a controller that replaces pods without a new revision, and with no spare pod.
	EvictPods func(shown *model.Rollout) Step
	// Matches reports whether a workload is still as it was shown, apart from scaling and progress.
	Matches func(live *Document, shown *model.Rollout) bool
	// WithoutAdditions takes what the controller has added out of a revision's template, to match its BareTemplate.
	WithoutAdditions func(template map[string]json.RawMessage, bare *corev1.PodTemplateSpec) json.RawMessage
	// AsWritten adapts a revision's template to the workload that it is about to be written to.
	AsWritten func(template json.RawMessage, live *Document) json.RawMessage
}

// A Handler is one action on one kind of workload. In a Driver, a part that is left out is the usual one.
type Handler struct {
	// Disabled says why the action is not possible now, or returns nil.
	Disabled func(*model.Verdict) error
	Plan     func(Request, *model.Verdict, time.Time) (*Plan, error)
}

var drivers = map[model.Kind]Driver{}

// Register gives a kind its driver. Only an init function may call it, since the table has no lock.
func Register(kind model.Kind, driver Driver) { drivers[kind] = driver }

// Usual returns an action as it is taken where no driver has its own. It is empty if there is no such action.
func Usual(name model.Action) Handler {
	action, _ := find(name)
	return Handler{Disabled: action.disabled, Plan: action.plan}
}

func (a Action) handlerFor(kind model.Kind) Handler {
	handler := drivers[kind].Actions[a.Name]
	if handler.Disabled == nil {
		handler.Disabled = a.disabled
	}
	if handler.Plan == nil {
		handler.Plan = a.plan
	}
	return handler
}

// rolloutCommand is "kubectl rollout VERB WORKLOAD FLAGS", or what the rollout's tool has in its place.
func rolloutCommand(v *model.Verdict, verb string, workload *model.Rollout, flags ...string) model.Command {
	if own := drivers[v.Kind].Kubectl; own != nil {
		return own(v.Rollout, append([]string{verb}, flags...)...)
	}
	return v.Kubectl(append([]string{"rollout", verb, workload.String()}, flags...)...)
}
