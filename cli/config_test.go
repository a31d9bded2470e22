package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/kube"
)

// settingsFrom reads a config beside a kubeconfig that has some contexts.
func settingsFrom(content string, contexts ...string) (*settings, error) {
	s := newSettings(func() []string { return contexts })
	return s, s.read(strings.NewReader(content))
}

func TestAConfigOfTheFirstReleaseMeansWhatItDid(t *testing.T) {
	config, err := os.ReadFile("testdata/config-version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for form, content := range asSaved(string(config)) {
		s, err := settingsFrom(content, "lab")
		if err != nil || s.theme.Adapts() || !s.theme.ASCII || !s.bell || !s.readOnly.match("eu-Audit") {
			t.Fatalf("%s: %v, %+v", form, err, s)
		}
		for context, want := range map[string]bool{
			"arn:aws:eks:cluster/prod-eu": true, "payments - eu": true, "api.k8s.local": true, "live": true,
			"prod-eu": false, "payments": false, "apiary": false,
		} {
			if s.protected.match(context) != want {
				t.Errorf("%s: is %s protected: %v", form, context, !want)
			}
		}
		for key, want := range map[string]keymap.Name{
			"ctrl+r": keymap.Undo, "u": keymap.Restart, "o": keymap.Describe, "L": keymap.Logs, "E": keymap.Events,
			"b": keymap.Why, "a": keymap.Save, "H": keymap.Copy, "U": keymap.YAML,
		} {
			for _, place := range []keymap.Place{keymap.List, keymap.Rollout, keymap.Pane} {
				if got := s.keys.Lookup(place, key); got != want {
					t.Errorf("%s: %s is %s", form, key, got)
				}
			}
		}
		if got := s.keys.Lookup(keymap.Dialog, "n"); got != keymap.Confirm {
			t.Errorf("%s: in a dialog, n is %s", form, got)
		}
	}
}

func TestAConfigMaySayNothing(t *testing.T) {
	for _, content := range []string{
		"", "# nothing\n", "keys:\n", "---\n", "contexts: {read-only: false, protected: []}",
	} {
		if s, err := settingsFrom(content, "lab"); err != nil || s.readOnly.match("lab") || s.protected.match("lab") {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAMistakeInTheConfigStopsWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"\nthem: dark":                              `line 2: there is no setting "them"`,
		"theme: pink":                               `line 1: there is no theme "pink"`,
		"theme: dark\nTHEME: light":                 "line 2: THEME is set on line 1 too",
		"colors:\n  bad: #ff0000":                   `line 2: "" is not a colour`,
		"bell: loud":                                `line 1: "loud" is neither true nor false`,
		"keys:\n  logs: L\n  undo: d":               `line 3: "d" is bound to both undo and describe`,
		"keys:\n  undoo: U":                         `line 2: there is no binding "undoo": did you mean undo?`,
		"keys:\n  undo: control u":                  `line 2: "control u" is not a key`,
		"contexts:\n  protected: [*prod]":           "quote a value that starts with *",
		"contexts:\n  protected:\n  - *prod\n  - a": "line 3: unknown anchor",
		"```yaml\nbell: true":                       "line 1: found character",
		"contexts: [prod]":                          "line 1: expected lines of the form",
		"contexts:\n\tprotected: prod":              "line 2",
		strings.Repeat("#\n", maxConfig/2+1000):     "limit of 1 MiB",
	} {
		if _, err := settingsFrom(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestASlipUnderContextsGuardsThemOrStopsWithItsLine(t *testing.T) {
	const guards = ""
	for written, want := range map[string]string{
		"\n  - lab\n  - prod-*":       guards,
		" |\n    lab\n    prod-*":     guards,
		" [ LAB , 'prod-*', ]":        guards,
		"\n    -lab":                  `line 3: "-lab" starts with a dash`,
		"\n    – lab":                 "line 3: .* starts with a dash",
		"\n    - dev\n    - -lab":     "line 4: .* starts with a dash",
		" |\n    - lab":               "line 2: .* starts with a dash",
		"\n    lab\n    prod-*":       `line 3: "lab prod-\*" is read as one name`,
		"\n    - dev\n      - lab":    `line 3: "dev - lab" is read as one name, so it does not match lab`,
		" lab prod-*":                 "line 2: .* one name",
		` "lab prod-*"`:               "line 2: .* one name",
		" >\n    lab\n    prod-*":     "line 2: .* one name",
		" lab;prod-*":                 "line 2: .* one name",
		" lab# the one":               "line 2: .* one name",
		" lab, prod-*":                "line 2: .* has a comma",
		" [“lab”]":                    "line 2: .* quotation mark",
		" ‘lab’":                      "line 2: .* quotation mark",
		` lab"`:                       "line 2: .* quotation mark",
		" lab\u200b":                  "line 2: .* invisible",
		" true":                       `line 2: "true" is no context's name`,
		" ^lab$":                      "line 2: .* regular expression",
		" (lab|prod)":                 "line 2: .* regular expression",
		" prod-[a-z]+":                "line 2: .* regular expression",
		" prod-.*":                    "line 2: .* regular expression",
		" .*":                         "line 2: .* regular expression",
		" /lab/":                      "line 2: .* regular expression",
		"\n    - !dev":                "line 3: YAML reads !dev as a tag",
		"\n    - name: lab":           "line 3: expected a value",
		"\n    - lab\n    -prod-*\n ": "line 4",
	} {
		s, err := settingsFrom("contexts:\n  read-only:"+written, "lab", "prod-eu")
		switch {
		case want == guards && (err != nil || !s.readOnly.match("lab") || !s.readOnly.match("prod-eu")):
			t.Errorf("%q does not guard both: %v", written, err)
		case want != guards && (err == nil || !regexp.MustCompile(want).MatchString(err.Error())):
			t.Errorf("%q: got %v, want %s", written, err, want)
		}
	}
}

func TestAContextMayHaveANameThatLooksLikeASlip(t *testing.T) {
	for _, name := range []string{"lab prod", "true", "prod [eu]", "-lab", "a,b"} {
		s, err := settingsFrom("contexts:\n  protected: "+name, "lab", name)
		if err != nil || !s.protected.match(name) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

const kubeconfigOfThree = `
current-context: dev
contexts:
  - {name: dev, context: {cluster: small}}
  - {name: prod, context: {cluster: large}}
  - {name: audit, context: {cluster: archive}}
clusters:
  - {name: small, cluster: {server: "https://proxy.test/small"}}
  - {name: large, cluster: {server: "https://proxy.test/large"}}
  - {name: large-again, cluster: {server: "https://PROXY.test:443/large/"}}
  - {name: archive, cluster: {server: "https://127.0.0.1:6443"}}
`

// policyWith makes no request: it only reads files, from a config folder that arrange fills.
func policyWith(t *testing.T, flags string, arrange func(folder string) error) (policy, error) {
	home := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", home)
	kubeconfig, set := filepath.Join(home, "kubeconfig"), pflag.NewFlagSet("", pflag.ContinueOnError)
	a := &app{connection: kube.BindFlags(set)}
	err := errors.Join(
		os.WriteFile(kubeconfig, []byte(kubeconfigOfThree), 0o600), arrange(filepath.Join(home, "rolltop")),
		set.Parse(append(strings.Fields(flags), "--kubeconfig", kubeconfig)),
	)
	if err != nil {
		t.Fatal(err)
	}
	s, err := a.loadPolicy()
	if err != nil {
		return policy{}, err
	}
	return s.policy, nil
}

func configFiles(files map[string]string) func(string) error {
	return func(folder string) error {
		err := os.Mkdir(folder, 0o700)
		for name, content := range files {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
		}
		return err
	}
}

func TestTheConfigIsFoundUnderEitherSpelling(t *testing.T) {
	const guard = "contexts: {read-only: dev}"
	for _, files := range []map[string]string{
		{"config.yml": guard}, {"config.yaml": "bell: true", "config.yml": guard},
	} {
		if p, err := policyWith(t, "", configFiles(files)); err != nil || !p.readOnly {
			t.Errorf("%v: %+v, %v", files, p, err)
		}
	}
}

func TestALinkToNothingIsNotTakenForNoConfig(t *testing.T) {
	for what, arrange := range map[string]func(string) error{
		"folder": func(folder string) error { return os.Symlink("gone", folder) },
		"file": func(folder string) error {
			return errors.Join(os.Mkdir(folder, 0o700), os.Symlink("gone", filepath.Join(folder, "config.yaml")))
		},
	} {
		if _, err := policyWith(t, "", arrange); !strings.Contains(fmt.Sprint(err), "leads nowhere") {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestNoFlagGetsRoundAGuardedContext(t *testing.T) {
	guards := configFiles(map[string]string{"config.yaml": "contexts: {read-only: audit, protected: prod}"})
	for flags, want := range map[string]policy{
		"":                                  {},
		"--cluster small":                   {},
		"--server https://proxy.test/small": {},
		"--context prod --cluster small":    {protected: true},
		"--cluster large":                   {protected: true, reason: "cluster of context prod"},
		"--cluster large-again":             {protected: true, reason: "cluster of context prod"},
		"--server proxy.test/large":         {protected: true, reason: "cluster of context prod"},
		"--server https://other-name.test":  {protected: true, reason: "no context's address"},
		"--cluster archive":                 {readOnly: true, reason: "cluster of context audit"},
		"-s https://localhost:6443/":        {readOnly: true, reason: "cluster of context audit"},
	} {
		got, err := policyWith(t, flags, guards)
		told := strings.Contains(got.reason, want.reason) && (got.reason == "") == (want.reason == "")
		if err != nil || got.readOnly != want.readOnly || got.protected != want.protected || !told {
			t.Errorf("%s: %+v, %v", flags, got, err)
		}
	}
	got, err := policyWith(t, "--server https://other-name.test", configFiles(nil))
	if err != nil || got != (policy{}) {
		t.Errorf("with no guards: %+v, %v", got, err)
	}
}
