package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/store"
)

func TestASecretIsLearnedBeforeItsPodsLogIsRead(t *testing.T) {
	for _, mayRead := range []bool{true, false} {
		withStandIn(t, func(t *testing.T, server *standIn) {
			log := &steadyLog{step: time.Second, began: time.Now().Add(-time.Hour)}
			server.setFault(func(w http.ResponseWriter, r *http.Request) bool {
				return log.serve(w, r) || !mayRead && failing(http.StatusForbidden, "get db")(w, r)
			})
			pod, set := runningPod("web-0"), &appsv1.ReplicaSet{ObjectMeta: named("web")}
			from := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "db"}}
			pod.Spec.Containers = []corev1.Container{{Name: "app", EnvFrom: []corev1.EnvFromSource{{SecretRef: from}}}}
			set.UID, set.Spec.Selector, set.Spec.Template.Spec = "web", deploymentNamed("web").Spec.Selector, pod.Spec
			server.put(set, pod, &corev1.Secret{ObjectMeta: named("db"), Data: map[string][]byte{"a": []byte(loggedSecret)}})

			s := view(t, server.client(), Options{Scope: inShop, Focus: store.Focus{Rollout: webSet}}).after(10 * time.Second)
			said := fmt.Sprint(s.Verdicts[0].Comparison.Patterns)
			if mayRead && (strings.Contains(said, loggedSecret) || !strings.Contains(said, "with [masked")) {
				t.Errorf("patterns: %s", said)
			}
			if unread := s.UnreadSecrets(); slices.Equal(unread, []string{"shop/db"}) == mayRead {
				t.Errorf("may read: %t, unread: %v", mayRead, unread)
			}
		})
	}
}
