package store

import (
	"iter"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
)

const changeCauseAnnotation = "kubernetes.io/change-cause"

// A masker is the boundary for credentials: every change passes it on its way into the store or a recording. It learns
// the credentials in the pod specs that pass, and hides those anywhere in their namespace. Pod templates stay whole
// in memory, since they are compared. They are shown only through podspec.Diff or as a mask.Document.
//
// The zero value is ready. It is not safe for concurrent use.
type masker struct {
	known map[string]*mask.Known
	logs  map[model.Query]*mask.Log
}

// mask returns a change with its free text masked. What it is given stays as it is.
func (m *masker) mask(change Change) Change {
	switch {
	case change.Scope != nil:
		clear(m.logs)
	case change.Put != nil:
		change.Put = m.maskObject(change.Put)
	case change.Query != nil && change.Answer == nil:
		delete(m.logs, *change.Query)
	case change.Query != nil:
		change.Answer = m.maskAnswer(*change.Query, *change.Answer)
	case change.Link != nil:
		link := *change.Link
		link.Problem = mask.Text(link.Problem)
		change.Link = &link
	}
	return change
}

func (m *masker) knownIn(namespace string) *mask.Known {
	if m.known == nil {
		m.known = map[string]*mask.Known{}
	}
	if m.known[namespace] == nil {
		m.known[namespace] = &mask.Known{}
	}
	return m.known[namespace]
}

func (m *masker) maskAnswer(query model.Query, answer model.Answer) *model.Answer {
	known := m.knownIn(query.Namespace)
	answer.Objects = slices.Clone(answer.Objects)
	for i, object := range answer.Objects {
		answer.Objects[i] = m.maskObject(object)
	}
	answer.Error = known.Text(answer.Error)
	if len(answer.Lines) > 0 || !answer.Continues {
		answer.Lines = m.logOf(query, answer).Mask(answer.Lines, known)
	}
	if !answer.Manifest.IsZero() {
		answer.Manifest = known.Document(answer.Manifest)
	}
	answer.Forwards = slices.Clone(answer.Forwards)
	for i, forward := range answer.Forwards {
		answer.Forwards[i].Prefix, answer.Forwards[i].Host = known.Text(forward.Prefix), known.Text(forward.Host)
	}
	answer.HelmSteps = slices.Clone(answer.HelmSteps)
	for i, step := range answer.HelmSteps {
		changes := slices.Clone(step.Changes)
		for j, change := range changes {
			changes[j].From, changes[j].To = known.Text(change.From), known.Text(change.To)
		}
		answer.HelmSteps[i].Changes = changes
	}
	answer.SideLines = slices.Clone(answer.SideLines)
	for i, line := range answer.SideLines { // each by itself, since they are of several logs
		answer.SideLines[i].Text = new(mask.Log).Mask([]mask.Line{line.Text}, known)[0]
	}
	return &answer
}

// logOf remembers where a followed log has got to, since a batch can end in the middle of a private key.
func (m *masker) logOf(query model.Query, answer model.Answer) *mask.Log {
	if !query.Source.IsLog() || Keeps(query) {
		return &mask.Log{}
	}
	if m.logs == nil {
		m.logs = map[model.Query]*mask.Log{}
	}
	if m.logs[query] == nil || !answer.Continues {
		m.logs[query] = &mask.Log{}
	}
	return m.logs[query]
}

// maskObject returns the object itself if it has nothing to hide, and otherwise a copy.
func (m *masker) maskObject(object model.Object) model.Object {
	known := m.knownIn(object.GetNamespace())
	if spec := podSpecOf(object); spec != nil {
		known.Learn(object, spec)
	}
	object = withoutArguments(object, known)
	hide := known.Text
	if deployers.KeepsState(kinds.RefOf(object).Kind) { // it tells of objects in other namespaces
		hide = m.hideAll
	}
	hasCredential := func(s *string) bool { return hide(*s) != *s }
	changeCause := model.ChangeCause(object)
	if known.Setting(changeCause) == changeCause && !slices.ContainsFunc(textsOf(object), hasCredential) {
		return object
	}
	masked := object.DeepCopyObject().(model.Object)
	for _, s := range textsOf(masked) {
		*s = hide(*s)
	}
	if changeCause != "" {
		masked.GetAnnotations()[changeCauseAnnotation] = known.Setting(changeCause)
	}
	return masked
}

func (m *masker) hideAll(text string) string {
	for _, namespace := range slices.Sorted(maps.Keys(m.known)) {
		text = m.known[namespace].Text(text)
	}
	return text
}

func podSpecOf(object model.Object) *corev1.PodSpec {
	var template *corev1.PodTemplateSpec
	switch object := object.(type) {
	case *corev1.Pod:
		return &object.Spec
	case *appsv1.Deployment:
		template = &object.Spec.Template
	case *appsv1.StatefulSet:
		template = &object.Spec.Template
	case *appsv1.DaemonSet:
		template = &object.Spec.Template
	case model.WithTemplate:
		template = object.PodTemplate()
	case *batchv1.Job:
		template = &object.Spec.Template
	case *corev1.ReplicationController:
		template = object.Spec.Template
	case *appsv1.ReplicaSet, *appsv1.ControllerRevision:
		template = kinds.TemplateOf(object).Template
	}
	if template == nil {
		return nil
	}
	return &template.Spec
}

// textsOf finds the messages that can quote a pod's spec or what it has printed, and the commands that causes quote.
func textsOf(object model.Object) (messages []*string) {
	switch object := object.(type) {
	case *corev1.Event:
		return []*string{&object.Message}
	case *corev1.Pod:
		return append(podMessages(&object.Status), commandWords(&object.Spec)...)
	case model.WithMessages:
		return object.Messages()
	case *appsv1.Deployment:
		for i := range object.Status.Conditions {
			messages = append(messages, &object.Status.Conditions[i].Message)
		}
	case *appsv1.ReplicaSet:
		for i := range object.Status.Conditions {
			messages = append(messages, &object.Status.Conditions[i].Message)
		}
	case *corev1.ReplicationController:
		for i := range object.Status.Conditions {
			messages = append(messages, &object.Status.Conditions[i].Message)
		}
	}
	return messages
}

func podMessages(status *corev1.PodStatus) []*string {
	messages := []*string{&status.Message}
	for i := range status.Conditions {
		messages = append(messages, &status.Conditions[i].Message)
	}
	for container := range eachOf(status.InitContainerStatuses, status.ContainerStatuses) {
		for _, state := range []corev1.ContainerState{container.State, container.LastTerminationState} {
			if state.Waiting != nil {
				messages = append(messages, &state.Waiting.Message)
			}
			if state.Terminated != nil {
				messages = append(messages, &state.Terminated.Message)
			}
		}
	}
	return messages
}

func commandWords(spec *corev1.PodSpec) (words []*string) {
	for c := range eachOf(spec.InitContainers, spec.Containers) {
		for _, command := range mask.CommandsOf(c) {
			for i := range command {
				words = append(words, &command[i])
			}
		}
	}
	return words
}

// eachOf goes through some lists without copying their items, which are large.
func eachOf[T any](lists ...[]T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, list := range lists {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// SecretsOf lists the Secrets whose values a pod's programs can read.
func (s *Store) SecretsOf(namespace string, uid types.UID) []model.Ref {
	var spec *corev1.PodSpec
	if pod := s.index.Pod(uid); pod == nil {
		spec = podSpecOf(s.podInAnswers(uid))
	} else if pod.Full != nil {
		spec = &pod.Full.Spec
	} else {
		spec = podSpecOf(s.index.Object(pod.Owner))
	}
	return podspec.Secrets(namespace, spec)
}

// LearnSecret has a Secret's values hidden in all that follows. They are no change, so that nothing records them.
func (s *Store) LearnSecret(namespace string, data map[string][]byte) {
	s.masker.knownIn(namespace).LearnSecret(data)
}

// MaskLog hides credentials in lines that are to be counted or merged before they come to the store.
func (s *Store) MaskLog(namespace string, lines []string) []string {
	return mask.Strings(new(mask.Log).Mask(mask.RawLines(lines...), s.masker.knownIn(namespace)))
}
