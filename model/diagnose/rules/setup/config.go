package setup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeConfigMissing = diagnose.Declare(diagnose.Cause{
		ID: "config-missing", Stage: diagnose.Starting, Topics: []string{"env", "volume"},
		Meaning: "A ConfigMap or Secret that the pod needs does not exist.",
		Fix:     "Create it, or correct its name.",
	})
	causeConfigKeyMissing = diagnose.Declare(diagnose.Cause{
		ID: "config-key-missing", Stage: diagnose.Starting, Topics: []string{"env", "volume"},
		Meaning: "A ConfigMap or Secret lacks a key that the pod needs.",
		Fix:     "Add the key, or correct its name.",
	})
)

var (
	// An operator may be making the Secret from what was deployed with the workload.
	secretIsNew = causeConfigMissing.Variant(45*time.Second, "for a Secret that is new with this deploy")
	// The kubelet waits a little over two minutes at the most before it tries a volume again.
	configCameLate = causeConfigMissing.Variant(150*time.Second, "once it exists, for the kubelet to try again")
)

// ConfigMissing finds a container whose environment needs a ConfigMap, a Secret or a key that does not exist.
func ConfigMissing(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	for i, c := range pod.Containers {
		if c.Waiting() != "CreateContainerConfigError" {
			continue
		}
		if missing := messages.ReadMissingConfig(c.State.Waiting.Message); missing != nil {
			x := missingConfig(pass, pod, missing, "", StartableAt(pod, &pod.Containers[i]))
			x.Container = &pod.Containers[i]
			x.Cite("status of "+c.String(), c.State.Waiting.Message)
			return x
		}
	}
	return nil
}

// missingConfig takes the name of the volume that wants the config, if it is a volume that does.
func missingConfig(
	pass *diagnose.Pass, pod *model.Pod, missing *messages.MissingConfig, volume string, since time.Time,
) (x *diagnose.Finding) {
	ref := pass.Beside(missing.Kind, missing.Name)
	ref.Namespace = cmp.Or(missing.Namespace, ref.Namespace)
	var users []string
	for _, required := range podspec.Requirements(pass.Namespace, &pod.Full.Spec) {
		isTheVolumes := missing.Name == "" && required.Kind == ref.Kind && slices.Contains(required.Volumes, volume)
		if required.Ref == ref || isTheVolumes {
			ref, users = required.Ref, required.Users
			break
		}
	}
	object := fmt.Sprintf("%s %s", ref.Kind, ref.Name)
	if ref.Namespace != pass.Namespace {
		object += " in namespace " + ref.Namespace
	}
	if missing.Namespace != "" {
		users = append(users, "the storage driver of volume "+volume)
	}
	if missing.Key == "" {
		x = causeConfigMissing.Found(since, "no "+object, "The pod cannot start: "+object+" does not exist")
		x.Suggest(ref.Kubectl("get", kinds.Of(ref.Kind).Resource))
	} else {
		x = causeConfigKeyMissing.Found(since, "no key "+missing.Key+" in "+object,
			"The pod cannot start: "+object+" has no key "+missing.Key)
		x.Suggest(pass.Kubectl("describe", ref.Kind.Lower(), ref.Name))
		x.Explain = func(out *diagnose.Text) { listKeys(pass, out, ref) }
	}
	x.Culprit = diagnose.Culprit{Ref: ref, Part: missing.Key, Missing: true}
	if len(users) > 0 {
		x.Add("It is wanted by %s.", text.List(users, 3))
	}
	return x
}

// ConfigComesLate waits for a pod that lacks an object which has come since the kubelet's last try, or may be about to.
func ConfigComesLate(pass *diagnose.Pass) diagnose.Recheck {
	return func(_ *model.Pod, x diagnose.Finding, _ bool) *diagnose.Finding {
		if lacksObject := x.Culprit.Missing && x.Culprit.Part == ""; !lacksObject {
			return nil
		}
		allowForLateConfig(pass, &x)
		return &x
	}
}

func allowForLateConfig(pass *diagnose.Pass, x *diagnose.Finding) {
	ref := x.Culprit.Ref
	need := model.NeedObjects(ref)
	need.MetadataOnly = ref.Kind == model.Secret
	wasNeeded := slices.ContainsFunc(pass.Old, func(old *model.Revision) bool {
		return old.Template != nil && podspec.Requirement{Ref: ref}.IsOf(old.Template)
	})
	switch object := lists.First(pass.Ask(need).Objects); {
	case object != nil:
		name, created := fmt.Sprint(ref.Kind, " ", ref.Name), object.GetCreationTimestamp().Time
		x.Brief = name + " came late"
		x.Summary = "The pod could not start without " + name + ", which was made " + pass.Ago(created) + " ago"
		x.More = []string{"The kubelet will try again."}
		x.Allow(configCameLate)
		x.Since, x.Fix = model.Latest(x.Since, created), "Delete the pod, so that it is tried anew."
		x.Culprit.Missing = false
	case ref.Kind == model.Secret && !wasNeeded && pass.New.Count(model.Serving) == 0:
		x.Allow(secretIsNew)
	}
}

func listKeys(pass *diagnose.Pass, out *diagnose.Text, ref model.Ref) {
	if ref.Kind == model.Secret { // a verdict never reads one
		return
	}
	if found, _ := diagnose.Lookup[*corev1.ConfigMap](pass, ref); len(found) > 0 && len(podspec.KeysOf(found[0])) > 0 {
		out.Add("It has %s.", text.List(podspec.KeysOf(found[0]), 4))
	}
}
