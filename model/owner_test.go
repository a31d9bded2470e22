package model

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestWhoOwnsAWorkload(t *testing.T) {
	const argo, flux = "annotations: {argocd.argoproj.io/tracking-id: ", "kustomize.toolkit.fluxcd.io"
	for metadata, want := range map[string]Owner{
		argo + `"store:apps/Deployment:shop/web"}`:        {Tool: ArgoCD, Name: "store"},
		argo + `"team-a_store:apps/Deployment:shop/web"}`: {Tool: ArgoCD, Name: "store", Namespace: "team-a"},
		argo + `"store:apps/Deployment:shop/copied"}`:     {},

		`ownerReferences: [{kind: Kafka, name: events, uid: "1"}]`: {Tool: Operator, Kind: "Kafka", Name: "events", Namespace: "shop"},
		`labels: {addonmanager.kubernetes.io/mode: Reconcile}`:     {Tool: Operator, Kind: "add-on", Name: "web", Namespace: "shop"},
		`labels: {addonmanager.kubernetes.io/mode: EnsureExists}`:  {},

		`managedFields: [{manager: argocd-controller}]`:                                 {Tool: ArgoCD},
		`labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: web}`: {},

		`labels: {` + flux + `/name: apps, ` + flux + `/namespace: flux}`: {
			Tool: FluxKustomization, Name: "apps", Namespace: "flux",
		},
		`{labels: {helm.toolkit.fluxcd.io/name: web}, annotations: {meta.helm.sh/release-name: shop-web}}`: {
			Tool: FluxHelmRelease, Name: "web",
		},
		`annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: shop}`: {
			Tool: Helm, Name: "web", Namespace: "shop",
		},
		`ownerReferences: [{kind: Kafka, name: queue, uid: "1", controller: true}]`: {
			Tool: Operator, Kind: "Kafka", Name: "queue", Namespace: "shop",
		},
	} {
		var d appsv1.Deployment
		if err := yaml.Unmarshal([]byte(metadata), &d.ObjectMeta); err != nil {
			t.Fatal(err)
		}
		d.Namespace, d.Name = "shop", "web"
		if got := OwnerOf(Deployment, &d); got != want {
			t.Errorf("%s gives %#v, want %#v", metadata, got, want)
		}
	}
}
