package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	missingObject    = regexp.MustCompile(`(?i)\b(secret|configmap)s? "([^"]+)" not found`)
	missingKey       = regexp.MustCompile(`couldn't find key (\S+) in (Secret|ConfigMap) [^/]+/(\S+)`)
	missingVolumeKey = regexp.MustCompile(`references non-existent (secret|config) key: (\S+)`)
)

func configMissing(f *facts, pod *model.Pod) *finding {
	for i, c := range pod.Containers {
		if c.Waiting() != "CreateContainerConfigError" {
			continue
		}
		if x := f.missingConfig(pod, c.State.Waiting.Message, ""); x != nil {
			x.since, x.container = pod.Created, &pod.Containers[i]
			x.cite("status of "+c.String(), c.State.Waiting.Message)
			return x
		}
	}
	return nil
}

// missingConfig reads the kubelet's complaint about a ConfigMap or Secret, from an environment or a volume.
func (f *facts) missingConfig(pod *model.Pod, message, volume string) *finding {
	kindOf := func(word string) model.Kind {
		if strings.EqualFold(word, "secret") {
			return model.Secret
		}
		return model.ConfigMap
	}
	var ref model.Ref
	var key string
	if m := missingObject.FindStringSubmatch(message); m != nil {
		ref = f.ref(kindOf(m[1]), m[2])
	} else if m := missingKey.FindStringSubmatch(message); m != nil {
		ref, key = f.ref(kindOf(m[2]), m[3]), m[1]
	} else if m := missingVolumeKey.FindStringSubmatch(message); m != nil {
		ref, key = f.ref(kindOf(m[1]), ""), m[2]
	} else {
		return nil
	}
	var users []string
	for _, reference := range podspec.Requirements(f.Namespace, &pod.Full.Spec) {
		if reference.Ref == ref || ref.Name == "" && reference.Kind == ref.Kind && slices.Contains(reference.Users, "volume "+volume) {
			ref, users = reference.Ref, reference.Users
		}
	}

	x := &finding{
		id: "config-missing", brief: fmt.Sprintf("no %s %s", ref.Kind, ref.Name), topics: []string{"env", "volume"},
		summary: fmt.Sprintf("The pod cannot start: %s %s does not exist", ref.Kind, ref.Name),
		fix:     "Create it, or correct its name.", commands: []model.Command{f.Kubectl("get", kinds.Of(ref.Kind).Resource)}, lacks: podspec.Requirement{Ref: ref},
	}
	if key != "" {
		x.lacks.Keys = []string{key}
		x.id, x.brief = "config-key-missing", fmt.Sprintf("no key %s in %s %s", key, ref.Kind, ref.Name)
		x.summary = fmt.Sprintf("The pod cannot start: %s %s has no key %s", ref.Kind, ref.Name, key)
		x.fix, x.commands = "Add the key, or correct its name.", []model.Command{f.Kubectl("describe", ref.Kind.Lower(), ref.Name)}
		x.explain = func(x *finding) {
			if ref.Kind == model.Secret {
				return
			}
			if found, _ := lookup[*corev1.ConfigMap](f, ref); len(found) > 0 && len(podspec.KeysOf(found[0])) > 0 {
				x.add("It has %s.", text.List(podspec.KeysOf(found[0]), 4))
			}
		}
	}
	if len(users) > 0 {
		x.add("It is wanted by %s.", text.List(users, 3))
	}
	return x
}

// mostReferences bounds the objects that are read for one pod template.
const mostReferences = 12

// nameEditedConfig tells of a ConfigMap that a failing program reads, if it was edited shortly before the trouble
// began and no pod has started well since.
func (f *facts) nameEditedConfig(x *finding) {
	const shortly = 30 * time.Minute
	if c := x.container; x.effect != blocks || c == nil || c.State.Running == nil && (c.Failure() == nil || model.ExitOf(c.Failure()).NeverStarted()) {
		return
	}
	references := slices.DeleteFunc(podspec.Requirements(f.Namespace, &f.Template.Spec), func(r podspec.Requirement) bool { return r.Kind != model.ConfigMap })
	for _, reference := range references[:min(len(references), mostReferences)] {
		found, _ := lookup[model.Object](f, reference.Ref)
		if len(found) == 0 {
			continue
		}
		edit := model.LastEdit(found[0])
		worksWithIt := func(p *model.Pod) bool { return p.Full == nil && p.Created.After(edit.Time) }
		if x.edited.Name != "" || edit.Time.Equal(found[0].GetCreationTimestamp().Time) || edit.Time.Before(f.Object.GetCreationTimestamp().Time) ||
			x.since.Sub(edit.Time) > shortly || slices.ContainsFunc(f.pods, worksWithIt) {
			continue
		}
		x.add("ConfigMap %s, which it reads, was edited %s ago by %s.", reference.Name, text.Age(f.age(edit.Time)), edit.Program())
		x.commands, x.edited = append(x.commands, f.Kubectl("describe", "configmap", reference.Name)), reference.Ref
	}
}
