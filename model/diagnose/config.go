package diagnose

import (
	"cmp"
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

var (
	// An operator may be making the Secret from what was deployed with the workload.
	secretIsNew = causeConfigMissing.Variant(45*time.Second, "for a Secret that is new with this release")
	// The kubelet waits a little over two minutes at the most before it tries a volume again.
	configCameLate = causeConfigMissing.Variant(150*time.Second, "once it exists, for the kubelet to try again")
)

func configMissing(f *facts, pod *model.Pod) *finding {
	for i, c := range pod.Containers {
		if c.Waiting() != "CreateContainerConfigError" {
			continue
		}
		if missing := messages.ReadMissingConfig(c.State.Waiting.Message); missing != nil {
			x := f.missingConfig(pod, missing, "", startableAt(pod, &pod.Containers[i]))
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
	ref.Namespace = cmp.Or(missing.Namespace, ref.Namespace)
	var users []string
	for _, required := range podspec.Requirements(f.Namespace, &pod.Full.Spec) {
		isTheVolumes := missing.Name == "" && required.Kind == ref.Kind && slices.Contains(required.Volumes, volume)
		if required.Ref == ref || isTheVolumes {
			ref, users = required.Ref, required.Users
			break
		}
	}
	object := fmt.Sprintf("%s %s", ref.Kind, ref.Name)
	if ref.Namespace != f.Namespace {
		object += " in namespace " + ref.Namespace
	}
	if missing.Namespace != "" {
		users = append(users, "the storage driver of volume "+volume)
	}
	if missing.Key == "" {
		x = causeConfigMissing.found(since, "no "+object, "The pod cannot start: "+object+" does not exist")
		x.suggest(ref.Kubectl("get", kinds.Of(ref.Kind).Resource))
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

// configComesLate excuses a pod that lacks an object which has come since the kubelet's last try, or may be about to.
func configComesLate(f *facts) Excuse {
	return func(_ *model.Pod, x finding, _ bool) *finding {
		if lacksObject := x.culprit.missing && x.culprit.part == ""; !lacksObject {
			return nil
		}
		f.allowForLateConfig(&x)
		return &x
	}
}

func (f *facts) allowForLateConfig(x *finding) {
	ref := x.culprit.Ref
	need := model.NeedObjects(ref)
	need.MetadataOnly = ref.Kind == model.Secret
	wasNeeded := slices.ContainsFunc(f.Old, func(old *model.Revision) bool {
		return old.Template != nil && podspec.Requirement{Ref: ref}.IsOf(old.Template)
	})
	switch object := first(f.ask(need).Objects); {
	case object != nil:
		name, created := fmt.Sprint(ref.Kind, " ", ref.Name), object.GetCreationTimestamp().Time
		x.brief = name + " came late"
		x.summary = "The pod could not start without " + name + ", which was made " + f.ago(created) + " ago"
		x.more = []string{"The kubelet will try again."}
		x.Allow(configCameLate)
		x.since, x.fix = model.Latest(x.since, created), "Delete the pod, so that it is tried anew."
		x.culprit.missing = false
	case ref.Kind == model.Secret && !wasNeeded && f.New.Count(model.Serving) == 0:
		x.Allow(secretIsNew)
	}
}

func (f *facts) listKeys(a *account, ref model.Ref) {
	if ref.Kind == model.Secret { // a verdict never reads one
		return
	}
	if found, _ := lookup[*corev1.ConfigMap](f, ref); len(found) > 0 && len(podspec.KeysOf(found[0])) > 0 {
		a.add("It has %s.", text.List(podspec.KeysOf(found[0]), 4))
	}
}
