package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeConfigMissing = declare(Cause{
		ID: "config-missing", Stage: Starting, Topics: []string{"env", "volume"},
		Meaning: "A ConfigMap or Secret that the pod needs does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeConfigKeyMissing = declare(Cause{
		ID: "config-key-missing", Stage: Starting, Topics: []string{"env", "volume"},
		Meaning: "A ConfigMap or Secret lacks a key that the pod needs.",
		Fix:     "Add the key, or correct its name.",
	})
)

func configMissing(f *facts, pod *model.Pod) *finding {
	for i, c := range pod.Containers {
		if c.Waiting() != "CreateContainerConfigError" {
			continue
		}
		if missing := messages.ReadMissingConfig(c.State.Waiting.Message); missing != nil {
			x := f.missingConfig(pod, missing, "", pod.Created)
			x.container = &pod.Containers[i]
			x.cite("status of "+c.String(), c.State.Waiting.Message)
			return x
		}
	}
	return nil
}

// missingConfig takes the name of the volume that wants the config, if it is a volume that does.
func (f *facts) missingConfig(pod *model.Pod, missing *messages.MissingConfig, volume string, since time.Time) (x *finding) {
	ref := f.ref(missing.Kind, missing.Name)
	var users []string
	for _, required := range podspec.Requirements(f.Namespace, &pod.Full.Spec) {
		isTheVolumes := missing.Name == "" && required.Kind == ref.Kind && slices.Contains(required.Volumes, volume)
		if required.Ref == ref || isTheVolumes {
			ref, users = required.Ref, required.Users
			break
		}
	}
	object := fmt.Sprintf("%s %s", ref.Kind, ref.Name)
	if missing.Key == "" {
		x = causeConfigMissing.found(since, "no "+object, "The pod cannot start: "+object+" does not exist")
		x.suggest(f.Kubectl("get", kinds.Of(ref.Kind).Resource))
	} else {
		x = causeConfigKeyMissing.found(since, "no key "+missing.Key+" in "+object,
			"The pod cannot start: "+object+" has no key "+missing.Key)
		x.suggest(f.Kubectl("describe", ref.Kind.Lower(), ref.Name))
		x.explain = func(a *account) { f.listKeys(a, ref) }
	}
	x.culprit = culprit{Ref: ref, part: missing.Key, missing: true}
	if len(users) > 0 {
		x.add("It is wanted by %s.", text.List(users, 3))
	}
	return x
}

func (f *facts) listKeys(a *account, ref model.Ref) {
	if ref.Kind == model.Secret { // a verdict never reads one
		return
	}
	if found, _ := lookup[*corev1.ConfigMap](f, ref); len(found) > 0 && len(podspec.KeysOf(found[0])) > 0 {
		a.add("It has %s.", text.List(podspec.KeysOf(found[0]), 4))
	}
}
