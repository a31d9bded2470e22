//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const routeDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httproutes.gateway.networking.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for a test"}
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: HTTPRoute, plural: httproutes}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// It removes a kind from the whole cluster, so it is not parallel.
func TestAKindThatComesAndGoesNeverMakesTheLinkStale(t *testing.T) {
	needsLab(t)
	full(t)
	const definition = "customresourcedefinition/httproutes.gateway.networking.k8s.io"
	s := newSpace(t)
	s.kubectl("delete", definition, "--ignore-not-found")
	routes := model.NeedObjects(model.Ref{Kind: model.HTTPRouteKind, Namespace: s.name})
	session := watchInProcess(t, s)
	session.Focus(store.Focus{Needs: []model.Need{routes}})
	answers := func(status model.Status, count int) {
		t.Helper()
		eventually(t, patience, func() (bool, string) {
			snapshot := <-session.Snapshots()
			if snapshot.Link.State == store.Stale {
				t.Fatal(snapshot.Link.Problem)
			}
			answer := snapshot.Answer(routes.Query)
			return answer.Status == status && len(answer.Objects) == count, fmt.Sprintf("%+v", answer)
		})
	}
	answers(model.Absent, 0)
	s.apply(routeDefinition)
	s.kubectl("wait", definition, "--for=condition=Established")
	route := `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: %s}, spec: {}}`
	s.apply(fmt.Sprintf(route, "listed"))
	answers(model.Present, 1)
	s.apply(fmt.Sprintf(route, "watched"))
	answers(model.Present, 2)
	s.kubectl("delete", definition)
	answers(model.Absent, 0)
}
