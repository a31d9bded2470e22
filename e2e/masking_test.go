//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/mask/masktest"
)

// leakyScript prints its credentials in ways that no name gives away. rolltop cuts the two long lines in the middle
// of one. $UNKNOWN and $PEM come from a Secret, so their values cannot be learned from the spec.
const leakyScript = `
echo "$PEM"
echo "signing in with $DBPASS"
printf '\033[36mtoken\033[0m=%s\n' "$UNKNOWN"
echo '{"msg":"loaded {\"password\":\"'"$UNKNOWN"'\"}"}'
printf '%1972s postgres://shop:%s@db\n' dialling "$UNKNOWN"
printf '%1988s %s\n' trying "$DBPASS"
echo "$PEM" > /dev/termination-log
echo 'FATAL: password authentication failed for user "shop" with' "$DBPASS" | tee -a /dev/termination-log
exit 3`

func TestAwkwardCredentialsStayOutOfEveryOutput(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 3))
	var canaries []masktest.Canary
	plant := func(form string) string {
		canaries = append(canaries, masktest.NewCanary(random))
		return canaries[len(canaries)-1].In(form)
	}
	key := masktest.NewKey(random)

	s, recording := newSpace(t), filepath.Join(t.TempDir(), "incident.rolltop")
	web := s.deploys("Deployment", "web", 1)
	s.kubectl("create", "secret", "generic", "keys", plant("--from-literal=UNKNOWN=¶"),
		"--from-literal=PEM="+strings.Join(key, "\n"))
	container, _ := json.Marshal(corev1.Container{
		Name: "app", Command: []string{"sh", "-c", leakyScript},
		Args: []string{"app", "-p", plant("§"), "--user", plant("admin:§"), "-H", plant("X-Api-Key: §")},
		Env: []corev1.EnvVar{
			{Name: "DBPASS", Value: plant("¶")}, {Name: "JWT_KEY_BASE", Value: plant("§")},
			{Name: "POOL_SIZE", Value: "25"},
			{Name: "SMTP", Value: plant("smtp://me@shop.test:$§@mail:587")},
			{Name: "REPO", Value: plant("https://¶@git.test")},
			{Name: "INI", Value: plant("[db]\r\npassword = §\r\n")},
			{Name: "YAML", Value: plant("db:\n  token: '§'\n")},
		},
		EnvFrom: []corev1.EnvFromSource{{
			SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "keys"}},
		}},
	})
	s.kubectl("patch", web, "-p", plant(`{"metadata": {"annotations": {"kubernetes.io/change-cause": "deploy -p §"}},`)+
		`"spec": {"template": {"spec": {"containers": [`+string(container)+`]}}}}`)

	const evidence = `password authentication failed for user "shop" with \[masked:`
	u := s.opens(web, "--record", recording).sees("STUCK", evidence)
	u.presses("c").sees("Sent the verdict")
	sent := regexp.MustCompile(`\x1b\]52;c;([^\a]*)`).FindStringSubmatch(eventuallyRaw(u, "\x1b]52;c;"))
	copied, _ := base64.StdEncoding.DecodeString(sent[1])
	u.presses("p").sees("FATAL").presses(escape).sees("NEW rev 2")
	u.presses("y").sees("apiVersion").presses(escape).sees("NEW rev 2")
	u.presses("s").sees("Saved the report").quits()
	reports, _ := filepath.Glob(filepath.Join(u.Process.Dir, "*.md"))
	saved, _ := os.ReadFile(reports[0])
	result{t: t, stdout: string(saved)}.says(evidence, `POOL_SIZE \(none\) → 25`, `signing in with \[masked:`)

	for name, output := range map[string]string{
		"the screen": u.Raw(), "the clipboard": string(copied), "the report": string(saved),
		"the recording": run(t, "gzip", "-dc", recording),
		"text":          s.rolltop("status", web).says(evidence).stdout,
		"JSON":          s.rolltop("status", web, "-o", "json").stdout,
		"Markdown":      s.rolltop("status", web, "-o", "markdown").stdout,
		"the history":   s.rolltop("history", web).stdout,
		"the replay":    rolltop(t, "status", "--replay", recording, "-o", "markdown").says(evidence).stdout,
	} {
		if !strings.Contains(output, "masked:") {
			t.Errorf("%s has no mask:\n%s", name, output)
		}
		for _, canary := range canaries {
			if canary.FoundIn(output) {
				t.Errorf("%s has %s:\n%s", name, canary.Value, output)
			}
		}
		for _, body := range key[1 : len(key)-1] {
			if strings.Contains(output, body[:8]) {
				t.Errorf("%s has a line of the key:\n%s", name, output)
			}
		}
	}
}
