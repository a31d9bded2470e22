//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/vt"

	"github.com/rolltop/rolltop/recording"
)

func (u *user) isRestored() {
	u.t.Helper()
	var cursorHidden bool
	u.Look(func(screen *vt.Emulator) { cursorHidden = screen.CursorHidden() })
	if u.View().Alternate || cursorHidden || !u.Cooked() {
		u.t.Errorf("alternate screen %v, cursor hidden %v, line editing %v",
			u.View().Alternate, cursorHidden, u.Cooked())
	}
}

func TestTheTerminalIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.deploys("Deployment", "web", 0)
	for _, key := range []string{"q", "\x03"} {
		u := s.opens("web").sees("COMPLETE").presses("P").sees("Pause").presses(key)
		if code := u.waitsForExit(); code != 0 {
			t.Errorf("%q ended it with %d", key, code)
		}
		u.isRestored()
	}
	// dash has job control and leaves the terminal's modes alone.
	u := runs(t, []string{"HOME=/nonexistent", "XDG_CONFIG_HOME=", "XDG_STATE_HOME="}, "sh", "-i")
	u.presses(binary + " web -n " + s.name + enter)
	u.sees("COMPLETE").presses("\x1a").sees("Stopped").isRestored()
	u.presses("fg"+enter).sees("COMPLETE", "● live").presses("?").sees("Help").presses("q").seesNo("Help")
}

func TestResizing(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	u := s.opens(s.deploys("Deployment", "web", 1)).sees("COMPLETE")
	for _, size := range [][2]int{{300, 80}, {60, 15}, {40, 10}, {120, 40}} {
		if err := u.Resize(size[0], size[1]); err != nil {
			t.Fatal(err)
		}
		if size[0] < 60 {
			u.sees("^Too small")
			continue
		}
		eventually(t, patience, func() (bool, string) {
			screen := u.View().Text
			boxFillsWidth := regexp.MustCompile(fmt.Sprintf(`(?m)^╰.{%d}╯$`, size[0]-2)).MatchString(screen)
			return boxFillsWidth && strings.HasSuffix(strings.TrimSpace(screen), "? help"), screen
		})
	}
	u.quits()
}

func TestEveryKindOfTerminal(t *testing.T) {
	t.Parallel()
	const colour, notASCII = `\x1b\[([\d;]*;)?(3[0-8]|9[0-7])[;m]`, `[^\x00-\x7f]`
	for _, c := range []struct{ environment, has, lacks string }{
		{"COLORTERM=truecolor", `38;5;`, `^$`},
		{"TERM=xterm", colour, `38;[25];`},
		{"NO_COLOR=yes", `✖`, colour},
		{"TERM=linux", colour, notASCII},
		{"TERM=screen", `✖`, `38;2;`},
		{"LC_ALL=C", `X `, notASCII},
		{"LC_ALL=de_DE.ISO-8859-1", `X `, notASCII},
	} {
		u := runs(t, []string{"COLORTERM=", c.environment}, binary, "demo", "bad-release")
		u.sees("STUCK").presses("?").sees("Help").quits()
		if !regexp.MustCompile(c.has).MatchString(u.Raw()) || regexp.MustCompile(c.lacks).MatchString(u.Raw()) {
			t.Errorf("with %s it wrote %q", c.environment, u.Raw())
		}
	}
	for multiplexer, arguments := range map[string][]string{
		"tmux": {"-u", "-S", "socket", "-f", os.DevNull, "new-session"}, "screen": {"-U", "-c", os.DevNull},
	} {
		t.Run(multiplexer, func(t *testing.T) {
			if _, err := exec.LookPath(multiplexer); err != nil {
				t.Skip(err)
			}
			u := runs(t, nil, append(append([]string{multiplexer}, arguments...), binary, "demo", "bad-release")...)
			u.sees("✖ STUCK", "╭ OLD").presses("u").confirms("undo").sees("undo to revision 1").quits()
		})
	}
}

func TestHostileTextNeverReachesTheTerminal(t *testing.T) {
	t.Parallel()
	s := arranged(t, "hostile-text")
	s.kubectl("annotate", "deploy/web",
		"kubernetes.io/change-cause=\x1b]0;title\a\x1b[?1049l\u202e``` [x](http://link.test)")
	u := s.opens("web").sees("STUCK", "config rejected: 設定が無効です")
	for _, step := range [][2]string{
		{"t", "Message .*config rejected"}, {"p", "config rejected"}, {"l", "Logs"}, {"d", "Abnormal"},
		{tab + tab + "/change-cause" + enter, `change-cause=`},
		{"y", "kind: Pod"}, {"/rejected" + enter, "1 of"},
		{"e", "BackOff"}, {"w", "Evidence"}, {"z", "rev 2"}, {"u", "dry run"},
	} {
		u.presses(step[0]).sees(step[1])
	}
	written := u.quits().Raw()
	for _, format := range []string{"text", "json", "markdown"} {
		written += s.rolltop("status", "web", "-o", format).says("config rejected").stdout
	}
	written += s.rolltop("history", "web").exits(0).stdout
	found := regexp.MustCompile("\x1b]0;title|\x1b]8;;http|\u009b|\u202e").FindString(written)
	if found != "" || strings.Count(written, "\x1b[?1049l") != 1 || !utf8.ValidString(written) {
		t.Errorf("%q got through", found)
	}
}

func TestAFloodOfLogsNeitherFreezesNorGrowsIt(t *testing.T) {
	needsLab(t)
	full(t)
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	u := s.opens(web).sees("COMPLETE").presses("l").sees("serving one")
	s.kubectl("exec", web, "--", "sh", "-c",
		`exec >/proc/1/fd/1; head -c 3000000 /dev/zero | tr '\0' x; echo; seq 100000; echo the end`)
	u.sees("99999 100000 the end").presses("g").sees("98002").presses("?").sees("Help").quits()
}

func TestWhenSSHDropsItEndsAndTheRecordingIsWhole(t *testing.T) {
	t.Parallel()
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil {
		t.Skip(err)
	}
	s, folder := newSpace(t), t.TempDir()
	web := s.deploys("Deployment", "web", 1)
	s.releases(web, "bad")
	key, file, pid := filepath.Join(folder, "key"), filepath.Join(folder, "recording"), filepath.Join(folder, "pid")
	run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()
	runs(t, nil, sshd, "-D", "-e", "-f", os.DevNull, "-h", key, "-p", port,
		"-o", "ListenAddress=127.0.0.1", "-o", "PidFile=none",
		"-o", "AuthorizedKeysFile="+key+".pub", "-o", "StrictModes=no", "-o", "PasswordAuthentication=no",
	).sees("listening")
	me, _ := osuser.Current()
	u := runs(t, nil, "ssh", "-t", "-F", os.DevNull, "-i", key, "-p", port,
		"-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile="+os.DevNull, me.Username+"@127.0.0.1",
		fmt.Sprintf("echo $$ >%s; XDG_STATE_HOME=%s exec %s %s -n %s --kubeconfig %s --record %s",
			pid, folder, binary, web, s.name, kubeconfig, file))
	u.sees("STUCK", "FATAL: bad is broken").presses("u").confirms("undo").sees(servesAgain)
	u.Stop()
	number, _ := os.ReadFile(pid)
	eventually(t, patience, func() (bool, string) {
		state := execute(t, "", nil, "ps", "-o", "stat=", "-p", strings.TrimSpace(string(number))).stdout
		return state == "" || state[0] == 'Z', "rolltop still runs"
	})
	if played, err := recording.Open(file); err != nil || played.Cut || len(played.Final.Verdicts[0].Actions) != 1 {
		t.Errorf("the recording: %+v, %v", played, err)
	}
}

func TestTheMouseSelectsAndAWindowOutOfFocusIsNotified(t *testing.T) {
	t.Parallel()
	const focusLost, wheelDown = "\x1b[O", "\x1b[<65;10;5M"
	click := func(column, row int) string { return fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", column, row) }
	s := newSpace(t)
	s.apply(manifest("Deployment", "api", 0) + "---" + manifest("Deployment", "cart", 0))
	web := s.deploys("Deployment", "web", 1)
	u := s.opens("--bell").sees("3 complete")
	rowOf := func(name string) int {
		return 1 + slices.IndexFunc(strings.Split(u.View().Text, "\n"), func(row string) bool { return strings.Contains(row, " "+name+" ") })
	}
	u.presses(click(5, rowOf("cart"))).sees("▸● cart")
	u.presses(click(5, 3)).presses(wheelDown)
	eventually(t, patience, func() (bool, string) {
		return !strings.HasPrefix(strings.Split(u.View().Text, "\n")[2], "▸"), u.View().Text
	})

	u.presses(focusLost)
	s.releases(web, "bad")
	eventually(t, patience, func() (bool, string) {
		return strings.Contains(u.Raw(), "\x1b]9;rolltop: deployment/web is stuck"), "no notification was sent"
	})
	u.presses("g").presses("u").sees("╰ y undo")
	for row := range 24 {
		u.presses(click(4, row+1))
	}
	if u.presses(escape).seesNo("╰ y undo").quits(); s.release(web) != "bad" {
		t.Error("a click has confirmed the undo")
	}
}
