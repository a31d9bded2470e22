package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/internal/fixtures/saved"
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/kube"
)

// configFrom reads a config beside a kubeconfig that has some contexts.
func configFrom(content string, contexts ...string) (*Config, error) {
	s := defaults(func() []string { return contexts })
	return s, s.read(strings.NewReader(content))
}

func TestAConfigOfTheFirstReleaseMeansWhatItDid(t *testing.T) {
	config, err := os.ReadFile("testdata/config-version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for form, content := range saved.Forms(string(config)) {
		s, err := configFrom(content, "lab")
		if err != nil || s.Theme.Adapts() || !s.Theme.ASCII || !s.Bell || !s.readOnly.match("eu-Audit") {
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
				if got := s.Keys.Lookup(place, key); got != want {
					t.Errorf("%s: %s is %s", form, key, got)
				}
			}
		}
		if got := s.Keys.Lookup(keymap.Dialog, "n"); got != keymap.Confirm {
			t.Errorf("%s: in a dialog, n is %s", form, got)
		}
	}
}

func TestAConfigMaySayNothing(t *testing.T) {
	for _, content := range []string{
		"", "# nothing\n", "keys:\n", "---\n", "contexts: {read-only: false, protected: []}",
	} {
		if s, err := configFrom(content, "lab"); err != nil || s.readOnly.match("lab") || s.protected.match("lab") {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAMistakeInTheConfigStopsWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"\nthem: dark":                                 `line 2: there is no setting "them"`,
		"theme: pink":                                  `line 1: there is no theme "pink"`,
		"theme: dark\nTHEME: light":                    `line 2: "theme" is set on line 1 too`,
		"colors:\n  bad: #ff0000":                      `line 2: "" is not a colour`,
		"bell: loud":                                   `line 1: "loud" is neither true nor false`,
		"keys:\n  describe: d\n  undo: d":              `line 3: "d" is bound to both undo and describe`,
		"keys:\n  undoo: U":                            `line 2: there is no binding "undoo": did you mean undo?`,
		"keys:\n  undo: control u":                     `line 2: "control u" is not a key`,
		"contexts:\n  protected: [*prod]":              "quote a value that starts with *",
		"contexts:\n  protected:\n  - *prod\n  - a":    "unknown anchor 'prod'",
		"```yaml\nbell: true":                          "found character",
		"contexts:\n  protect: a":                      `line 2: there is no setting "contexts.protect"`,
		"contexts:\n  read-only: a\n  Read_Only: b":    `line 3: "readonly" is set on line 2 too`,
		"contexts:\n  null: prod":                      `line 2: there is no setting "contexts.null"`,
		"contexts:\nprotected: prod":                   `line 2: there is no setting "protected"`,
		"<<: {contexts: {protected: a}}\ncontexts: {}": `line 1: there is no setting "<<"`,
		"just words":                                   "line 1: expected lines of the form",
		"contexts: [prod]":                             "line 1: expected lines of the form",
		"contexts:\n\tprotected: prod":                 "line 2",
		strings.Repeat("#\n", maxSize/2+1000):          "limit of 1 MiB",
	} {
		if _, err := configFrom(content); err == nil || !strings.Contains(err.Error(), want) {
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
		s, err := configFrom("contexts:\n  read-only:"+written, "lab", "prod-eu")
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
		s, err := configFrom("contexts:\n  protected: "+name, "lab", name)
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

// guardWith makes no request: it only reads files, from a config folder that arrange fills.
func guardWith(t *testing.T, flags string, arrange func(folder string) error) (Guard, error) {
	home := t.TempDir()
	kubeconfig, folder := filepath.Join(home, "kubeconfig"), filepath.Join(home, "rolltop")
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	connection := kube.BindFlags(set)
	err := errors.Join(
		os.WriteFile(kubeconfig, []byte(kubeconfigOfThree), 0o600), arrange(folder),
		set.Parse(append(strings.Fields(flags), "--kubeconfig", kubeconfig)),
	)
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := connection.Load()
	if err != nil {
		t.Fatal(err)
	}
	path, err := Find(folder)
	if err != nil {
		return Guard{}, err
	}
	c, err := Load(path, connection.Contexts)
	if err != nil {
		return Guard{}, err
	}
	return c.GuardFor(cluster.Context, cluster.Redirect), nil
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

func TestTheConfigIsFoundUnderEitherSpellingButNotBoth(t *testing.T) {
	const guard = "contexts: {read-only: dev}"
	for _, name := range []string{"config.yaml", "config.yml"} {
		if g, err := guardWith(t, "", configFiles(map[string]string{name: guard})); err != nil || !g.ReadOnly {
			t.Errorf("%s: %+v, %v", name, g, err)
		}
	}
	_, err := guardWith(t, "", configFiles(map[string]string{"config.yaml": "bell: true", "config.yml": guard}))
	if !strings.Contains(fmt.Sprint(err), "has both config.yaml and config.yml") {
		t.Error(err)
	}
}

func TestEveryDocumentAndAliasAddsItsGuards(t *testing.T) {
	c, err := configFrom("contexts: {read-only: &both [a], protected: *both}\n---\ncontexts: {protected: b}")
	if err != nil || !c.readOnly.match("a") || !c.protected.match("a") || !c.protected.match("b") {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestALinkToNothingIsNotTakenForNoConfig(t *testing.T) {
	for what, arrange := range map[string]func(string) error{
		"folder": func(folder string) error { return os.Symlink("gone", folder) },
		"file": func(folder string) error {
			return errors.Join(os.Mkdir(folder, 0o700), os.Symlink("gone", filepath.Join(folder, "config.yaml")))
		},
	} {
		if _, err := guardWith(t, "", arrange); !strings.Contains(fmt.Sprint(err), "leads nowhere") {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestNoFlagGetsRoundAGuardedContext(t *testing.T) {
	guards := configFiles(map[string]string{"config.yaml": "contexts: {read-only: audit, protected: prod}"})
	for flags, want := range map[string]Guard{
		"":                                  {},
		"--cluster small":                   {},
		"--server https://proxy.test/small": {},
		"--context prod --cluster small":    {Protected: true},
		"--cluster large":                   {Protected: true, Reason: "cluster of context prod"},
		"--cluster large-again":             {Protected: true, Reason: "cluster of context prod"},
		"--server proxy.test/large":         {Protected: true, Reason: "cluster of context prod"},
		"--server https://other-name.test":  {Protected: true, Reason: "no context's address"},
		"--cluster archive":                 {ReadOnly: true, Reason: "cluster of context audit"},
		"-s https://localhost:6443/":        {ReadOnly: true, Reason: "cluster of context audit"},
	} {
		got, err := guardWith(t, flags, guards)
		told := strings.Contains(got.Reason, want.Reason) && (got.Reason == "") == (want.Reason == "")
		if err != nil || got.ReadOnly != want.ReadOnly || got.Protected != want.Protected || !told {
			t.Errorf("%s: %+v, %v", flags, got, err)
		}
	}
	got, err := guardWith(t, "--server https://other-name.test", configFiles(nil))
	if err != nil || got != (Guard{}) {
		t.Errorf("with no guards: %+v, %v", got, err)
	}
}
