package mask

import (
	"hash/maphash"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// CommandsOf returns a container's command, its arguments, and the commands of its probes and hooks. They are not
// copies.
func CommandsOf(c *corev1.Container) [][]string {
	commands := [][]string{c.Command, c.Args}
	for _, handler := range handlersOf(c) {
		if handler.Exec != nil {
			commands = append(commands, handler.Exec.Command)
		}
	}
	return commands
}

func handlersOf(c *corev1.Container) (handlers []corev1.ProbeHandler) {
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe != nil {
			handlers = append(handlers, probe.ProbeHandler)
		}
	}
	if c.Lifecycle == nil {
		return handlers
	}
	for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
		if hook != nil {
			handlers = append(handlers, corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet})
		}
	}
	return handlers
}

// namedValuesOf returns a container's variables, and the paths and headers of its probes and hooks.
func namedValuesOf(c *corev1.Container) []corev1.EnvVar {
	values := slices.Clip(c.Env)
	for _, handler := range handlersOf(c) {
		if handler.HTTPGet == nil {
			continue
		}
		values = append(values, corev1.EnvVar{Value: handler.HTTPGet.Path})
		for _, header := range handler.HTTPGet.HTTPHeaders {
			values = append(values, corev1.EnvVar{Name: header.Name, Value: header.Value})
		}
	}
	return values
}

// search leaves a container's credentials in m.hidden.
func (m *masker) search(c *corev1.Container) {
	for _, variable := range namedValuesOf(c) {
		m.named(variable.Name, variable.Value)
	}
	for _, words := range append(CommandsOf(c), slices.Concat(c.Command, c.Args)) {
		var context command
		for _, word := range words {
			m.argument(&context, word)
		}
	}
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint covers all that search reads.
func fingerprint(c *corev1.Container) uint64 {
	var sum maphash.Hash
	sum.SetSeed(fingerprintSeed)
	for _, variable := range namedValuesOf(c) {
		maphash.WriteComparable(&sum, [2]string{variable.Name, variable.Value})
	}
	for _, word := range slices.Concat(CommandsOf(c)...) {
		maphash.WriteComparable(&sum, word)
	}
	return sum.Sum64()
}
