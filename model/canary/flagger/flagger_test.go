package flagger

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestEachOfFlaggersWarningsIsACheckOrIsNot(t *testing.T) {
	const halt = "Halt web.shop advancement "
	for message, want := range map[string]string{
		halt + "success rate 91.20% < 99%":        "success rate measured 91.20%, and needs at least 99%",
		halt + "request duration 1.2s > 500ms":    "request duration measured 1.2s, and needs at most 500ms",
		halt + "404s percentage 6.20 > 5":         "404s percentage measured 6.20, and needs at most 5",
		halt + "external check load failed 3 > 2": "webhook load did not pass: 3 > 2",
		"Halt advancement no values found for istio metric request-success-rate probably web.shop is not receiving " +
			"traffic": "request-success-rate could not be measured: it has no values, as when the canary gets no traffic",
		"Halt advancement no values found for custom metric: errors: no values found": "errors could not be measured: " +
			"it has no values, as when the canary gets no traffic",
		"Metric query failed for errors: request failed: EOF": "errors could not be measured: request failed: EOF",
		"Prometheus query failed: EOF":                        "a metric could not be measured: EOF",
		"Metric template errors.shop error: not found":        "metric template errors.shop could not be measured: error: not found",

		halt + "waiting for promotion approval finish":            "",
		"Post-rollout hook tidy failed EOF":                       "",
		"Rolling back web.shop failed checks threshold reached 2": "",
	} {
		var got string
		if check, ok := readCheck(message); ok {
			got = check.String()
		}
		if got != want {
			t.Errorf("%s: %q, want %q", message, got, want)
		}
	}
}

func TestFlaggersWeightsEndWhereItPromotes(t *testing.T) {
	for _, c := range []struct {
		analysis Analysis
		want     []int32
	}{
		{Analysis{StepWeight: 20, MaxWeight: 50}, []int32{20, 40, 60}},
		{Analysis{StepWeight: 40}, []int32{40, 80, 100}},
		{Analysis{StepWeights: []float64{1, 10, 200}}, []int32{1, 10, 100}},
		{Analysis{StepWeight: 0.5, MaxWeight: 50}, nil},
		{Analysis{StepWeight: 5, MaxWeight: -1}, nil},
	} {
		if got := weightsOf(&c.analysis); !slices.Equal(got, c.want) {
			t.Errorf("%+v: %v, want %v", c.analysis, got, c.want)
		}
	}
}

func TestOnlyFlaggersOwnSuffixIsLookedPast(t *testing.T) {
	fingerprint := func(app, config, host string) string {
		var template corev1.PodTemplateSpec
		template.Labels = map[string]string{"app": app}
		source := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config}}
		template.Spec.Containers = []corev1.Container{{
			EnvFrom: []corev1.EnvFromSource{{ConfigMapRef: source}}, Env: []corev1.EnvVar{{Name: "DB", Value: host}},
		}}
		return fingerprintOf(&template)
	}
	if fingerprint("web", "settings", "db") != fingerprint("web-primary", "settings-primary", "db") {
		t.Error("a copy differs from its original")
	}
	if fingerprint("web", "settings", "db") == fingerprint("web", "settings", "db-primary") {
		t.Error("a release that points at another database is taken for a copy")
	}
}
