package traffic

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/rolltop/rolltop/model"
)

func template(t *testing.T, container string) *corev1.PodTemplateSpec {
	t.Helper()
	var template corev1.PodTemplateSpec
	source := "{metadata: {labels: {app: checkout, version: v2}}, spec: {containers: [{" + container + "}]}}"
	if err := yaml.UnmarshalStrict([]byte(source), &template); err != nil {
		t.Fatal(err)
	}
	return &template
}

func TestWhenAPortLeadsNowhere(t *testing.T) {
	const (
		http8080, http9090 = "ports: [{name: http, containerPort: 8080}]", "ports: [{name: http, containerPort: 9090}]"
		web8080            = "ports: [{name: web, containerPort: 8080}]"
		probe8080          = "readinessProbe: {httpGet: {port: 8080}}"
		probe9090          = "readinessProbe: {httpGet: {port: 9090}}"
	)
	for _, c := range []struct {
		story, target, before, after string
		want                         Certainty
	}{
		{"a name is gone", "http", http8080, web8080, Sure},
		{"a name follows its port", "http", http8080, http9090, NoSign},
		{"a name that an injected container may have", "proxy", http8080, web8080, NoSign},
		{"a number has moved", "8080", http8080, http9090, Sure},
		{"a number is only renamed", "8080", http8080, web8080, NoSign},
		{"a number is no longer declared", "8080", http8080, "", NoSign},
		{"a number is still probed", "8080", http8080, http9090 + ", " + probe8080, NoSign},
		{"a number was never declared", "6060", http8080, http9090, NoSign},
		{"only the probe has moved", "8080", probe8080, probe9090, Likely},
		{"a port for management is added", "8080", probe8080, probe9090 + `, env: [{name: ADMIN_PORT, value: "9090"}]`, Likely},
		{"the server is told to move", "8080", probe8080 + `, env: [{name: LISTEN, value: ":8080"}]`,
			probe9090 + `, env: [{name: LISTEN, value: ":9090"}]`, Sure},
	} {
		port := corev1.ServicePort{TargetPort: intstr.Parse(c.target)}
		if got := DeadPort(port, template(t, c.after), template(t, c.before)); got != c.want {
			t.Errorf("%s: %d, want %d", c.story, got, c.want)
		}
	}
}

func TestWhichSelectorsAreOneSlipAway(t *testing.T) {
	for selector, want := range map[string]bool{
		"app=chekout": true, "app=checkout,tier=web": true, "app=checkout": false, "app=checkout,version=v3": false,
		"app=checkout2": false, "app=search": false, "tier=web": false, "app=chekout,tier=web": false,
	} {
		set, _ := labels.ConvertSelectorToLabelsMap(selector)
		if got := NearlySelects(&model.Service{Selector: set}, template(t, "")); got != want {
			t.Errorf("%s: %t", selector, got)
		}
	}
}
