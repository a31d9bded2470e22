package model

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

func TestWhoManagesAWorkload(t *testing.T) {
	for metadata, want := range map[string]string{
		`annotations: {argocd.argoproj.io/tracking-id: "store:apps/Deployment:shop/web"}`:                 `Argo CD app "store": revert it in Git, or first: argocd app set store`,
		`annotations: {argocd.argoproj.io/tracking-id: "store:apps/Deployment:shop/copied"}`:              "",
		`labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: web}`:                   "",
		`labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}`:   "flux suspend kustomization apps -n flux",
		`{labels: {helm.toolkit.fluxcd.io/name: web}, annotations: {meta.helm.sh/release-name: web}}`:     `Flux HelmRelease "web"`,
		`annotations: {meta.helm.sh/release-name: "web; rm -rf ~", meta.helm.sh/release-namespace: shop}`: `helm rollback 'web; rm -rf ~' -n shop`,
		`ownerReferences: [{kind: Kafka, name: queue, uid: "1", controller: true}]`:                       `Kafka "queue": change that Kafka`,
	} {
		var d appsv1.Deployment
		if err := yaml.Unmarshal([]byte(metadata), &d.ObjectMeta); err != nil {
			t.Fatal(err)
		}
		got := ""
		if manager := (&Rollout{Ref: Ref{Deployment, "shop", "web"}, Object: &d}).Manager(); manager != nil {
			got = manager.Name + ": " + manager.Instead
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s gives %q, want %q", metadata, got, want)
		}
	}
}
