package podspec

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAChecksumIsToldAsChangedConfig(t *testing.T) {
	isChecksum := map[string]bool{
		"checksum/config": true, "checksum/secret": true, "example.com/config-hash": true,
		"git-sha": false, "commit": false,
	}
	for name, want := range isChecksum {
		var from, to corev1.PodTemplateSpec
		from.Annotations = map[string]string{name: strings.Repeat("3a", 32)}
		to.Annotations = map[string]string{name: strings.Repeat("7f", 32)}
		changes := Diff(&from, &to, Revealed)
		if said := Summarize(changes); (said == "config changed ("+name+")") != want {
			t.Errorf("%s is told as %q", name, said)
		}
		if changes[0].To != to.Annotations[name] {
			t.Errorf("%s has lost its value: %+v", name, changes[0])
		}
	}
}
