//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A person's pace is what these tests are about, so they let time pass between keys.
func (u *user) waits(d time.Duration) *user {
	time.Sleep(d)
	return u
}

func (u *user) signals(signal syscall.Signal) *user {
	u.t.Helper()
	if err := u.Process.Process.Signal(signal); err != nil {
		u.t.Fatal(err)
	}
	return u
}

func (u *user) resizes(width, height int) *user {
	u.t.Helper()
	if err := u.Resize(width, height); err != nil {
		u.t.Fatal(err)
	}
	return u
}

func TestAccidentsAtTheKeyboardWriteNothing(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.idleWorkload()
	const offered = "╰ y undo"
	u := s.opens(web, "--kubeconfig", r.kubeconfig).sees("COMPLETE")
	// Each ends with the dialog open and offering its key, which it would not be after a write.
	for accident, happens := range map[string]func(){
		"n, and then the key for YAML": func() {
			u.sees(offered).presses("n").seesNo("╭ Undo").presses("y").sees("─ YAML").presses("y").presses("u")
		},
		"typed into a stalled process": func() {
			u.signals(syscall.SIGSTOP).presses("y").waits(time.Second).signals(syscall.SIGCONT).waits(time.Second)
		},
		"held": func() {
			u.sees(offered).presses("y").waits(400 * time.Millisecond)
			for range 10 {
				u.presses("y").waits(30 * time.Millisecond)
			}
		},
		"as the window is enlarged": func() {
			u.resizes(40, 10).sees("Too small").waits(time.Second)
			drawn := u.When("╭ Undo")
			u.resizes(80, 24)
			<-drawn
			u.presses("y").waits(time.Second)
		},
	} {
		drawn := u.When("╭ Undo")
		u.presses("u")
		<-drawn
		happens()
		u.sees(offered).presses("n").seesNo("╭ Undo")
		if _, writes := r.seen(); len(writes) > 0 {
			t.Fatalf("%s: %v", accident, writes)
		}
	}
	u.presses("u").confirms("undo").sees(servesAgain).quits()
}

func TestAPastedNameDoesNotConfirmWhereverTheFlagsLead(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web, folder := s.idleWorkload(), t.TempDir()
	config := writeFile(t, filepath.Join(folder, "config.yaml"), "contexts: {protected: prod}")
	kubeconfig := writeFile(t, filepath.Join(folder, "kubeconfig"), fmt.Sprintf(`
current-context: dev
clusters: [{name: large, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: u, user: {token: unused}}]
contexts: [{name: prod, context: {cluster: large, user: u}}, {name: dev, context: {cluster: small, user: u}}]`,
		r.server.URL))
	flags := []string{web, "--config", config, "--kubeconfig", kubeconfig, "--cluster", "large"}

	s.rolltop(append([]string{"undo", "--yes"}, flags...)...).exits(2).says("cluster of context prod", "--confirm web")
	u := s.opens(flags...).sees("COMPLETE", "--cluster large reaches the cluster of context prod")
	u.presses("u").sees("Type web and press enter", "API server accepts").waits(time.Second)
	u.presses("web" + enter).sees("╰ enter undo")
	if _, writes := r.seen(); len(writes) > 0 {
		t.Fatal(writes)
	}
	u.presses(enter).sees(servesAgain).quits()
}

func TestUndoInTheListGoesToTheWorstRow(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	s.deploys("Deployment", "cart", 0)
	u := s.opens().sees("2 complete", "▸● cart")
	s.kubectl("set", "image", web, "app="+missingImage)
	u.sees("▸✖ web").presses("u").sees("Undo deployment/web").quits()
}

func TestKeysWorkAfterASignalHasStoppedIt(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGSTOP} {
		u := runs(t, []string{"PS1=$ ", "HISTFILE="}, "bash", "--norc", "-i")
		u.presses(binary + " demo bad-release" + enter).sees("STUCK")
		child := execute(t, "", nil, "ps", "-o", "pid=", "--ppid", fmt.Sprint(u.Process.Process.Pid)).exits(0).stdout
		run(t, "bash", "-c", fmt.Sprintf("kill -%d %s", signal, strings.TrimSpace(child)))
		if u.sees("Stopped"); signal == syscall.SIGTSTP && u.View().Alternate {
			t.Error("the shell is left on the alternate screen")
		}
		u.presses("fg" + enter).seesNo("Stopped").sees("STUCK").presses("?").sees("─ Help").presses("q").seesNo("─ Help")
	}
	// With no shell to return to, it does not stop.
	opens(t, "demo", "bad-release").sees("STUCK").presses("\x1a").presses("?").sees("─ Help").quits()
}

func TestABlockedUndoTakesMoreThanOneKey(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	web := s.deploys("Deployment", "web", 0)
	s.kubectl("create", "configmap", "settings", "--from-literal=LEVEL=1")
	s.kubectl("set", "env", web, "--from=configmap/settings")
	s.observed(web)
	s.kubectl("set", "env", web, "LEVEL-", "RELEASE=two")
	s.observed(web)
	s.kubectl("delete", "configmap", "settings")
	u := s.opens(web, "--kubeconfig", r.kubeconfig).sees("COMPLETE").presses("u")
	u.sees("ConfigMap settings", "not expected to work. Type web").waits(time.Second).presses("y").sees("enter: y")
	u.presses("\x7fweb").sees("╰ enter undo anyway")
	if _, writes := r.seen(); len(writes) > 0 {
		t.Fatal(writes)
	}
	u.waits(100 * time.Millisecond).presses(enter).sees("YOU .*undo to revision 2").quits()
}
