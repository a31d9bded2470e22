package store

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func replicaSetWith(namespace string, env ...corev1.EnvVar) *appsv1.ReplicaSet {
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}
	set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Args: []string{"--port", "80"}, Env: env}}
	return set
}

func TestACredentialIsKnownOnlyInItsNamespace(t *testing.T) {
	var m masker
	set := replicaSetWith("shop", corev1.EnvVar{Name: "DBPASS", Value: "opensesame"})
	if m.mask(Change{Put: set}).Put != set || set.Spec.Template.Spec.Containers[0].Env[0].Value != "opensesame" {
		t.Error("the template has changed, and would no longer match the one in the cluster")
	}
	for namespace, want := range map[string]string{"shop": "got [masked:", "other": "got opensesame"} {
		event := &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Message: "got opensesame"}
		masked := m.mask(Change{Put: event}).Put.(*corev1.Event)
		if !strings.HasPrefix(masked.Message, want) || event.Message != "got opensesame" {
			t.Errorf("in %s, %q became %q", namespace, event.Message, masked.Message)
		}
	}
}

// A template is searched once. This is the cost of each further revision or pod that has the same.
func BenchmarkMaskingATemplate(b *testing.B) {
	env := []corev1.EnvVar{{Name: "DB_PASSWORD", Value: "opensesame"}}
	for i := range 20 {
		env = append(env, corev1.EnvVar{Name: fmt.Sprint("UPSTREAM_URL_", i), Value: "http://orders.shop.svc:8080/api"})
	}
	var m masker
	change := Change{Put: replicaSetWith("shop", env...)}
	b.ReportAllocs()
	for b.Loop() {
		m.mask(change)
	}
}
