//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/terminal"
)

const (
	enter  = "\r"
	escape = "\x1b"
	tab    = "\t"
)

// servesAgain is the YOU row from the moment that an undo is complete. It turns to "recovered" only on proof.
const servesAgain = "too early to tell|the old pods serve|: recovered"

// A user sits at a terminal.
type user struct {
	*terminal.Terminal
	t *testing.T
}

// opens starts rolltop at 80×24.
func opens(t *testing.T, arguments ...string) *user {
	t.Helper()
	return runs(t, nil, append([]string{binary}, arguments...)...)
}

func runs(t *testing.T, environment []string, command ...string) *user {
	t.Helper()
	process := exec.Command(command[0], command[1:]...)
	process.Env, process.Dir = append(os.Environ(), environment...), t.TempDir()
	started, err := terminal.Start(process, 80, 24)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(started.Stop)
	return &user{started, t}
}

func (u *user) presses(keys string) *user {
	u.t.Helper()
	if keys == escape {
		keys = "\x1b[27u" // unambiguous, where a lone escape would join the next key
	}
	if _, err := u.TTY.WriteString(keys); err != nil {
		u.t.Fatalf("pressing %q: %v\n%s", keys, err, u.View().Text)
	}
	return u
}

func (u *user) pastes(text string) *user { return u.presses("\x1b[200~" + text + "\x1b[201~") }

// sees waits until the screen shows all the patterns at once.
func (u *user) sees(patterns ...string) *user {
	u.t.Helper()
	return u.seesWithin(patience, patterns...)
}

func (u *user) seesWithin(limit time.Duration, patterns ...string) *user {
	u.t.Helper()
	eventually(u.t, limit, func() (bool, string) {
		screen := u.View().Text
		for _, pattern := range patterns {
			if !matches(pattern, screen) {
				return false, "no /" + pattern + "/ on the screen:\n" + screen
			}
		}
		return true, ""
	})
	return u
}

func (u *user) seesNo(pattern string) *user {
	u.t.Helper()
	eventually(u.t, patience, func() (bool, string) {
		screen := u.View().Text
		return !matches(pattern, screen), "still /" + pattern + "/ on the screen:\n" + screen
	})
	return u
}

// confirms waits until the dialog offers its key, as it does once there has been time to read it.
func (u *user) confirms(action string) *user {
	u.t.Helper()
	return u.sees("╰ y " + action).presses("y")
}

// answers a question in the shell, which takes no answer that comes too quickly to have been read.
func (u *user) answers(question, answer string) *user {
	u.t.Helper()
	u.sees(question)
	time.Sleep(time.Second)
	return u.presses(answer + enter)
}

func (u *user) endsWith(code int, pattern string) {
	u.t.Helper()
	if got := u.waitsForExit(); got != code {
		u.t.Errorf("exit code %d, want %d:\n%s", got, code, u.View().Text)
	}
	eventually(u.t, 5*time.Second, func() (bool, string) { // the terminal cuts a long line anywhere
		return matches(pattern, u.Raw()), "no /" + pattern + "/ in:\n" + u.Raw()
	})
}

func (u *user) waitsForExit() int {
	u.t.Helper()
	select {
	case <-u.Ended:
	case <-time.After(patience):
		u.t.Fatalf("it has not ended:\n%s", u.View().Text)
	}
	if strings.Contains(u.Raw(), "DATA RACE") {
		u.t.Errorf("%s", u.Raw()[strings.Index(u.Raw(), "DATA RACE"):])
	}
	return u.Process.ProcessState.ExitCode()
}

func (u *user) quits() *user {
	u.t.Helper()
	if code := u.presses("q").waitsForExit(); code != 0 {
		u.t.Fatalf("exit code %d:\n%s", code, u.View().Text)
	}
	return u
}
