package deployers_test

import (
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/model/kinds"
)

const (
	byHelm          = `annotations: {meta.helm.sh/release-name: shop}`
	byArgoCD        = `annotations: {argocd.argoproj.io/tracking-id: "shop:apps/Deployment:shop/web"}`
	byKustomization = `labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: flux}`
	byHelmRelease   = `labels: {helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: flux}`
	heldOff         = `, annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}`
	selfHeals       = `spec: {project: team, syncPolicy: {automated: {selfHeal: true}}}`
)

func decode(t *testing.T, object model.Object, fields string) model.Object {
	t.Helper()
	if err := yaml.Unmarshal([]byte("{"+fields+"}"), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestWhetherEachToolPutsAChangeBackAndHowToStopIt(t *testing.T) {
	const stopApp = "argocd app set shop --sync-policy none"
	for _, c := range []struct {
		marks string
		// objects are the tool's own, by name.
		objects map[string]string
		want    model.Likelihood
		stop    []string
	}{
		{marks: byHelm},
		{byArgoCD, nil, model.May, []string{stopApp}},
		{byArgoCD, map[string]string{"shop": `spec: {}`}, model.WillNot, nil},
		{byArgoCD, map[string]string{"shop": `spec: {syncPolicy: {automated: {}}}`}, model.WillNot, nil},
		{byArgoCD, map[string]string{"shop": selfHeals}, model.Will, []string{stopApp}},
		{
			byArgoCD,
			map[string]string{"root": selfHeals, "shop": selfHeals + `, metadata: {name: shop, namespace: argocd,
				annotations: {argocd.argoproj.io/tracking-id: "root:argoproj.io/Application:argocd/shop"}}`},
			model.Will, []string{"argocd app set root --sync-policy none", stopApp},
		},
		{byArgoCD, map[string]string{"shop": `spec: {destination: {server: "https://spoke"}}`}, model.May, []string{stopApp}},
		{byArgoCD, map[string]string{"shop": `spec: {}, status: {resources: [{kind: Deployment, name: other}]}`}, model.May, []string{stopApp}},
		{
			byArgoCD, map[string]string{"shop": `spec: {project: team}, metadata: {ownerReferences: [{kind: ApplicationSet, name: all}]}`},
			model.May, []string{"argocd proj windows add team --kind deny --schedule '* * * * *' --duration 1h --manual-sync --applications shop"},
		},
		{byKustomization, nil, model.May, nil},
		{byKustomization, map[string]string{"shop": `spec: {}`}, model.Will, nil},
		{byKustomization, map[string]string{"shop": `spec: {suspend: true}`}, model.WillNot, nil},
		{byKustomization + heldOff, map[string]string{"shop": `spec: {}`}, model.WillNot, nil},
		{byKustomization + `, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}`, map[string]string{"shop": `spec: {}`}, model.WillNot, nil},
		{byHelmRelease, map[string]string{"shop": `spec: {}`}, model.WillNot, nil},
		{
			byHelmRelease, map[string]string{"shop": `spec: {driftDetection: {mode: enabled}}`}, model.Will,
			[]string{`kubectl patch helmrelease shop --type=merge --field-manager=flux-client-side-apply -p '{"spec":{"suspend":true}}' -n flux`},
		},
	} {
		workload := decode(t, &appsv1.Deployment{}, fmt.Sprintf("metadata: {name: web, namespace: shop, %s}", c.marks))
		r := kinds.Build(workload, kinds.Parts{})
		tool, ok := deployers.Of(r.Owner())
		if !ok {
			t.Fatalf("no tool is known by %s", c.marks)
		}
		got := tool.Reversion(r, func(places ...model.Ref) (model.Object, model.Status) {
			fields, exists := c.objects[places[0].Name]
			if !exists {
				return nil, model.Absent
			}
			empty, err := kinds.NewObject(places[0].Kind)
			if err != nil {
				t.Fatal(err)
			}
			object := decode(t, empty, fields)
			object.SetName(places[0].Name)
			return object, model.Present
		})
		if got.Likelihood != c.want || got.Threatens() && !slices.Equal(got.Stop, c.stop) {
			t.Errorf("%s with %v: %+v", c.marks, c.objects, got)
		}
	}
}

func TestAFurtherPlaceIsAskedForOnlyOnceTheFirstIsKnownToBeEmpty(t *testing.T) {
	first := model.Ref{Kind: argocd.ApplicationKind, Namespace: "argocd", Name: "shop"}
	anywhere := model.Ref{Kind: argocd.ApplicationKind, Name: "shop"}
	for status, wantFound := range map[model.Status]bool{model.Present: true, model.Pending: false, model.Forbidden: false} {
		find := deployers.Finder(1, func(need model.Need) model.Answer {
			if need.Ref == first {
				return model.Answer{Status: status}
			}
			return model.Answer{Status: model.Present, Objects: []model.Object{&argocd.Application{}}}
		})
		if found, _ := find(first, anywhere); (found != nil) != wantFound {
			t.Errorf("where the first place is %v, it finds %v", status, found)
		}
	}
}
