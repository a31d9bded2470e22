package podspec

import (
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func template(t *testing.T, spec string) *corev1.PodTemplateSpec {
	t.Helper()
	var parsed corev1.PodTemplateSpec
	if err := yaml.UnmarshalStrict([]byte(spec), &parsed.Spec); err != nil {
		t.Fatal(err)
	}
	return &parsed
}

func app(fields string) string { return "containers: [{name: app, " + fields + "}]" }

func TestDiffSpeaksAsAPersonWould(t *testing.T) {
	long := strings.Repeat("a", 100)
	for _, c := range []struct{ from, to, want string }{
		{app("resources: {limits: {cpu: 0.5, memory: 1Gi}}"), app("resources: {limits: {cpu: 500m, memory: '1073741824'}}"), ""},
		{app("image: r.test/shop:v41, resources: {limits: {memory: 256Mi}}"), app("image: r.test/shop:v42, resources: {limits: {memory: 64Mi}}"), "app: image v41 → v42, memory limit 256Mi → 64Mi"},
		{app("image: 'a.test:5000/shop'"), app("image: 'a.test:5001/shop'"), "app: image a.test:5000/shop → a.test:5001/shop"},
		{app("env: [{name: A, value: a}, {name: B, value: b}]"), app("env: [{name: C, value: c}, {name: A, value: a}]"), "app: + env C c, - env B"},
		{app("env: [{name: A, value: a}]"), app("env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: url}}}]"), "app: env A a → secretKeyRef db key url"},
		{app("args: [--fast]"), app("args: [--fast, --port, '80']"), "app: args --fast → --fast --port 80"},
		{app("args: [" + long + "e]"), app("args: [" + long + "b]"), "app: args …" + long[:17] + "e → …" + long[:17] + "b"},
		{app("readinessProbe: {httpGet: {port: 8080}}"), app("readinessProbe: {httpGet: {port: 8081}}"), "app: readiness probe port 8080 → 8081"},
		{app(""), app("livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 10, timeoutSeconds: 1}"), "app: + liveness probe tcpSocket port 80"},
		{"initContainers: [{name: a}, {name: b}]", "initContainers: [{name: b}, {name: a}]", "init container order a, b → b, a"},
		{"serviceAccountName: a\nserviceAccount: a", "serviceAccountName: b\nserviceAccount: b", "service account a → b"},
		{"{}", "volumes: [{name: config, configMap: {name: routes, defaultMode: 420}}]", "+ volume config configMap routes"},
	} {
		if got := Summarize(Diff(template(t, c.from), template(t, c.to), Masked)); got != c.want {
			t.Errorf("from %s\nto   %s\ngot  %q\nwant %q", c.from, c.to, got, c.want)
		}
	}
}

func TestACredentialIsSeenToChangeButNotShown(t *testing.T) {
	from, to := template(t, app("env: [{name: TOKEN, value: first}]")), template(t, app("env: [{name: TOKEN, value: second}]"))
	if got := Summarize(Diff(from, to, Masked)); !strings.HasPrefix(got, "app: env TOKEN [masked:") || strings.Contains(got, "second") {
		t.Error(got)
	}
	if got := Summarize(Diff(from, to, Revealed)); got != "app: env TOKEN first → second" {
		t.Error(got)
	}
}

func TestThereIsADiffExactlyWhenTheControllerSeesOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	choices := [][]string{
		{"image: a", "image: b"}, {"", "args: [x]", "args: [x, z]"}, {"", "env: [{name: A}]", "env: [{name: A, value: a}]", "env: [{name: A}, {name: A}]"},
		{"", "resources: {limits: {cpu: 1}}", "resources: {limits: {cpu: 1000m}}"}, {"", "securityContext: {}", "securityContext: {privileged: false}"},
		{"", "ports: [{containerPort: 1}]", "ports: [{name: a, containerPort: 1}]"},
	}
	pick := func() *corev1.PodTemplateSpec {
		var fields []string
		for _, options := range choices {
			if option := options[random.IntN(len(options))*random.IntN(2)]; option != "" {
				fields = append(fields, option)
			}
		}
		return template(t, app(strings.Join(fields, ", ")))
	}
	for range 2000 {
		a, b := pick(), pick()
		if changes := Diff(a, b, Masked); (len(changes) == 0) != SameTemplate(a, b) {
			t.Fatalf("%v between %s and %s", changes, Phrase(a), Phrase(b))
		}
	}
}
