package podspec

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/rolltop/rolltop/model"
)

// A Requirement is an object that a pod cannot start without.
type Requirement struct {
	model.Ref
	Keys []string
	// Users say what in the pod wants it: "env TOKEN", "volume config".
	Users []string
	// Volumes are the names of those users that are volumes.
	Volumes []string
}

// A usage is a volume, or another field of the pod.
type usage struct{ volume, field string }

type requirements struct {
	namespace string
	list      []Requirement
}

// Requirements lists what a pod spec requires, leaving out what it marks optional.
func Requirements(namespace string, spec *corev1.PodSpec) []Requirement {
	refs := requirements{namespace: namespace}
	if spec.ServiceAccountName != "default" {
		refs.add(model.ServiceAccount, spec.ServiceAccountName, nil, usage{field: "serviceAccountName"})
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		refs.addEnvironment(c)
	}
	for _, volume := range spec.Volumes {
		refs.addVolume(volume)
	}
	for _, secret := range spec.ImagePullSecrets {
		refs.add(model.Secret, secret.Name, nil, usage{field: "imagePullSecrets"})
	}
	return refs.list
}

func (r *requirements) addEnvironment(c corev1.Container) {
	for _, from := range c.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			r.add(model.ConfigMap, ref.Name, ref.Optional, usage{field: "envFrom"})
		}
		if ref := from.SecretRef; ref != nil {
			r.add(model.Secret, ref.Name, ref.Optional, usage{field: "envFrom"})
		}
	}
	for _, env := range c.Env {
		if env.ValueFrom == nil {
			continue
		}
		if ref := env.ValueFrom.ConfigMapKeyRef; ref != nil {
			r.add(model.ConfigMap, ref.Name, ref.Optional, usage{field: "env " + env.Name}, corev1.KeyToPath{Key: ref.Key})
		}
		if ref := env.ValueFrom.SecretKeyRef; ref != nil {
			r.add(model.Secret, ref.Name, ref.Optional, usage{field: "env " + env.Name}, corev1.KeyToPath{Key: ref.Key})
		}
	}
}

func (r *requirements) addVolume(volume corev1.Volume) {
	user := usage{volume: volume.Name}
	switch {
	case volume.ConfigMap != nil:
		r.add(model.ConfigMap, volume.ConfigMap.Name, volume.ConfigMap.Optional, user, volume.ConfigMap.Items...)
	case volume.Secret != nil:
		r.add(model.Secret, volume.Secret.SecretName, volume.Secret.Optional, user, volume.Secret.Items...)
	case volume.PersistentVolumeClaim != nil:
		r.add(model.Claim, volume.PersistentVolumeClaim.ClaimName, nil, user)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if ref := source.ConfigMap; ref != nil {
				r.add(model.ConfigMap, ref.Name, ref.Optional, user, ref.Items...)
			}
			if ref := source.Secret; ref != nil {
				r.add(model.Secret, ref.Name, ref.Optional, user, ref.Items...)
			}
		}
	}
}

func (r *requirements) add(kind model.Kind, name string, optional *bool, use usage, items ...corev1.KeyToPath) {
	if name == "" || optional != nil && *optional {
		return
	}
	ref := model.Ref{Kind: kind, Namespace: r.namespace, Name: name}
	i := slices.IndexFunc(r.list, func(known Requirement) bool { return known.Ref == ref })
	if i < 0 {
		i, r.list = len(r.list), append(r.list, Requirement{Ref: ref})
	}
	requirement := &r.list[i]
	user := use.field
	if use.volume != "" {
		user = "volume " + use.volume
		requirement.Volumes = append(requirement.Volumes, use.volume)
	}
	if !slices.Contains(requirement.Users, user) {
		requirement.Users = append(requirement.Users, user)
	}
	for _, item := range items {
		if !slices.Contains(requirement.Keys, item.Key) {
			requirement.Keys = append(requirement.Keys, item.Key)
		}
	}
}

// KeysOf returns the key names of a ConfigMap or Secret.
func KeysOf(object model.Object) (keys []string) {
	switch object := object.(type) {
	case *corev1.ConfigMap:
		for key := range object.Data {
			keys = append(keys, key)
		}
		for key := range object.BinaryData {
			keys = append(keys, key)
		}
	case *corev1.Secret:
		for key := range object.Data {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// Fault says what is wrong with the object that was found for a requirement, or nil if none was.
func (r Requirement) Fault(found model.Object) string {
	if found == nil {
		return r.Lack("")
	}
	if claim, ok := found.(*corev1.PersistentVolumeClaim); ok && claim.DeletionTimestamp != nil {
		return string(r.Kind) + " " + r.Name + " is being deleted"
	} else if ok && claim.Status.Phase == corev1.ClaimLost {
		return string(r.Kind) + " " + r.Name + " has lost its volume"
	}
	for _, key := range r.Keys {
		if !slices.Contains(KeysOf(found), key) {
			return r.Lack(key)
		}
	}
	return ""
}

// IsOf reports whether a template needs the object, and any of the keys that the requirement names.
func (r Requirement) IsOf(template *corev1.PodTemplateSpec) bool {
	return slices.ContainsFunc(Requirements(r.Namespace, &template.Spec), func(own Requirement) bool {
		sharesKey := slices.ContainsFunc(own.Keys, func(key string) bool { return slices.Contains(r.Keys, key) })
		return own.Ref == r.Ref && (len(r.Keys) == 0 || sharesKey)
	})
}

// Lack says that a key is missing, or the whole object if the key is empty.
func (r Requirement) Lack(key string) string {
	if key == "" {
		return string(r.Kind) + " " + r.Name + " is missing"
	}
	return string(r.Kind) + " " + r.Name + " has no key " + key
}

// ClaimsOf lists the claims that a pod spec mounts.
func ClaimsOf(namespace string, spec *corev1.PodSpec) (claims []model.Ref) {
	for _, volume := range spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, model.Ref{Kind: model.Claim, Namespace: namespace, Name: volume.PersistentVolumeClaim.ClaimName})
		}
	}
	return claims
}

// ClaimsOfPod adds those that are made for a pod's ephemeral volumes.
func ClaimsOfPod(pod *corev1.Pod) []model.Ref {
	claims := ClaimsOf(pod.Namespace, &pod.Spec)
	for _, volume := range pod.Spec.Volumes {
		if volume.Ephemeral != nil {
			claims = append(claims, model.Ref{Kind: model.Claim, Namespace: pod.Namespace, Name: ephemeral.VolumeClaimName(pod, &volume)})
		}
	}
	return claims
}

// Account is the name of the ServiceAccount that a pod runs as.
func Account(spec *corev1.PodSpec) string { return cmp.Or(spec.ServiceAccountName, "default") }
