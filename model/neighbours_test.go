package model

import (
	"fmt"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

func TestWhichJobsBelongToWhichRelease(t *testing.T) {
	for metadata, want := range map[string]string{
		`{name: a, annotations: {meta.helm.sh/release-name: shop}}`:                     "[shop]",
		`{name: a, annotations: {helm.sh/hook: pre-upgrade}, labels: {release: shop}}`:  "[shop]",
		`{name: my-shop-db, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}`:    "[my my-shop]",
		`{name: a, annotations: {argocd.argoproj.io/tracking-id: "shop:batch/Job:/a"}}`: "[shop]",
		`{name: shop-export}`: "[]",
		`{name: shop-smoke, annotations: {helm.sh/hook: test}}`:                                    "none",
		`{name: shop-notify, annotations: {argocd.argoproj.io/hook: SyncFail}}`:                    "none",
		`{name: shop-1, ownerReferences: [{kind: CronJob, name: shop, uid: a, controller: true}]}`: "none",
	} {
		var object batchv1.Job
		if err := yaml.Unmarshal([]byte(metadata), &object.ObjectMeta); err != nil {
			t.Fatal(err)
		}
		got := "none"
		if job := NewJob(&object); job != nil {
			got = fmt.Sprint(job.Releases())
		}
		if got != want {
			t.Errorf("%s: %s, want %s", metadata, got, want)
		}
	}
}

func TestARouteKeepsOnlyBackendsThatAreServicesWithTraffic(t *testing.T) {
	var route HTTPRoute
	if err := yaml.Unmarshal([]byte(`{metadata: {namespace: shop}, spec: {rules: [{backendRefs: [
		{name: web, port: 80}, {name: web, port: 80, namespace: shop}, {name: canary, port: 80, weight: 0},
		{name: far, port: 80, namespace: other}, {name: bucket, group: storage.test, kind: Bucket}]}]}}`), &route); err != nil {
		t.Fatal(err)
	}
	if got := RouteOfHTTPRoute(HTTPRouteKind, &route).Backends; !slices.Equal(got, []Backend{{"web", intstr.FromInt32(80)}}) {
		t.Errorf("%+v", got)
	}
}
