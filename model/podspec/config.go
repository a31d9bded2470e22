package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// A ConfigUse is one way in which a container reads a ConfigMap or Secret, optional or not.
type ConfigUse struct {
	model.Ref
	Container string
	// Keys is empty if it reads them all.
	Keys []string
	// Refreshed says that the kubelet keeps it up to date under the running program.
	Refreshed bool
}

// Reads reports whether a key is one of those that it takes.
func (u ConfigUse) Reads(key string) bool { return len(u.Keys) == 0 || slices.Contains(u.Keys, key) }

// ConfigUses lists the config that a pod's programs can read.
func ConfigUses(namespace string, spec *corev1.PodSpec) (uses []ConfigUse) {
	for i, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		own := environmentUses(c)
		runsOnce := i < len(spec.InitContainers) && c.RestartPolicy == nil
		for _, mount := range c.VolumeMounts {
			for _, use := range volumeUses(spec.Volumes, mount) {
				use.Refreshed = use.Refreshed && !runsOnce
				own = append(own, use)
			}
		}
		for _, use := range own {
			use.Namespace, use.Container = namespace, c.Name
			uses = append(uses, use)
		}
	}
	return uses
}

// Secrets lists those that a pod's programs can read. spec may be nil.
func Secrets(namespace string, spec *corev1.PodSpec) (secrets []model.Ref) {
	if spec == nil {
		return nil
	}
	for _, use := range ConfigUses(namespace, spec) {
		if use.Kind == model.Secret && !slices.Contains(secrets, use.Ref) {
			secrets = append(secrets, use.Ref)
		}
	}
	return secrets
}

func configUse(kind model.Kind, name string, keys ...string) ConfigUse {
	return ConfigUse{Ref: model.Ref{Kind: kind, Name: name}, Keys: keys}
}

func environmentUses(c corev1.Container) (uses []ConfigUse) {
	for _, from := range c.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			uses = append(uses, configUse(model.ConfigMap, ref.Name))
		}
		if ref := from.SecretRef; ref != nil {
			uses = append(uses, configUse(model.Secret, ref.Name))
		}
	}
	for _, env := range c.Env {
		if env.ValueFrom == nil {
			continue
		}
		if ref := env.ValueFrom.ConfigMapKeyRef; ref != nil {
			uses = append(uses, configUse(model.ConfigMap, ref.Name, ref.Key))
		}
		if ref := env.ValueFrom.SecretKeyRef; ref != nil {
			uses = append(uses, configUse(model.Secret, ref.Name, ref.Key))
		}
	}
	return uses
}

func volumeUses(volumes []corev1.Volume, mount corev1.VolumeMount) (uses []ConfigUse) {
	add := func(kind model.Kind, name string, items []corev1.KeyToPath) {
		use := configUse(kind, name)
		use.Refreshed = mount.SubPath == "" && mount.SubPathExpr == ""
		for _, item := range items {
			use.Keys = append(use.Keys, item.Key)
		}
		if len(items) == 0 && mount.SubPath != "" { // each file is named after its key
			use.Keys = []string{mount.SubPath}
		}
		uses = append(uses, use)
	}
	for _, volume := range volumes {
		switch {
		case volume.Name != mount.Name:
		case volume.ConfigMap != nil:
			add(model.ConfigMap, volume.ConfigMap.Name, volume.ConfigMap.Items)
		case volume.Secret != nil:
			add(model.Secret, volume.Secret.SecretName, volume.Secret.Items)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					add(model.ConfigMap, source.ConfigMap.Name, source.ConfigMap.Items)
				}
				if source.Secret != nil {
					add(model.Secret, source.Secret.Name, source.Secret.Items)
				}
			}
		}
	}
	return uses
}
