// Package terminal runs a program behind an emulator that answers it as a real terminal does, and shows what a person would see.
package terminal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A Terminal is one program and its screen.
type Terminal struct {
	Process *exec.Cmd
	Started time.Time
	// TTY is the keyboard's end. Closing it is a hang-up.
	TTY *os.File
	// Ended is closed once the program has exited and its last output is on the screen.
	Ended chan struct{}

	mu      sync.Mutex
	screen  *vt.Emulator
	raw     bytes.Buffer
	title   string
	bells   int
	waiting []watcher
}

type watcher struct {
	pattern *regexp.Regexp
	at      chan time.Time
}

// Start runs a command on a new terminal.
func Start(process *exec.Cmd, width, height int) (*Terminal, error) {
	t := &Terminal{Process: process, Ended: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	t.screen.SetCallbacks(vt.Callbacks{Title: func(title string) { t.title = title }, Bell: func() { t.bells++ }})
	t.Started = time.Now()
	tty, err := pty.StartWithSize(process, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	// A blocking file cannot be closed while it is being read.
	descriptor, err := syscall.Dup(int(tty.Fd()))
	if err := errors.Join(err, tty.Close(), syscall.SetNonblock(descriptor, true)); err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptor)
	t.TTY = os.NewFile(uintptr(descriptor), "terminal")
	go func() {
		_, _ = io.Copy(t.TTY, t.screen)      // the emulator's answers
		_, _ = io.Copy(io.Discard, t.screen) // it blocks unless they are read
	}()
	go func() {
		_, _ = io.Copy(t, t.TTY) // ends with an error when the program does
		_ = process.Wait()       // ProcessState has the outcome
		close(t.Ended)
	}()
	return t, nil
}

// Write draws the program's output.
func (t *Terminal) Write(output []byte) (int, error) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw.Write(output)
	n, err := t.screen.Write(output)
	if len(t.waiting) > 0 {
		text := t.screen.String()
		t.waiting = slices.DeleteFunc(t.waiting, func(w watcher) bool {
			found := w.pattern.MatchString(text)
			if found {
				w.at <- now
			}
			return found
		})
	}
	return n, err
}

// When yields the time at which the screen first shows a pattern.
func (t *Terminal) When(pattern string) <-chan time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	w := watcher{regexp.MustCompile(pattern), make(chan time.Time, 1)}
	if w.pattern.MatchString(t.screen.String()) {
		w.at <- time.Now()
	} else {
		t.waiting = append(t.waiting, w)
	}
	return w.at
}

// A View is the terminal at one moment.
type View struct {
	Text, Title  string
	Alternate    bool
	Bytes, Bells int
}

// View returns what is on the screen.
func (t *Terminal) View() View {
	t.mu.Lock()
	defer t.mu.Unlock()
	return View{t.screen.String(), t.title, t.screen.IsAltScreen(), t.raw.Len(), t.bells}
}

// Raw is everything that the program has written.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.raw.String()
}

// Look calls a function with the emulator held still.
func (t *Terminal) Look(at func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at(t.screen)
}

// Resize changes the window's size.
func (t *Terminal) Resize(width, height int) error {
	t.Look(func(screen *vt.Emulator) { screen.Resize(width, height) })
	return t.control(func(descriptor int) error {
		return unix.IoctlSetWinsize(descriptor, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: uint16(height)})
	})
}

// Cooked reports whether the terminal echoes and edits lines, as it does outside a full-screen program.
func (t *Terminal) Cooked() bool {
	stty := exec.Command("stty", "-a")
	stty.Stdin = t.TTY
	modes, err := stty.Output()
	return err == nil && !regexp.MustCompile(`-(icanon|echo)\b`).Match(modes)
}

func (t *Terminal) control(use func(descriptor int) error) error {
	raw, err := t.TTY.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(descriptor uintptr) { err = use(int(descriptor)) })
	return errors.Join(controlErr, err)
}

// Stop ends the program and whatever it has started.
func (t *Terminal) Stop() {
	select {
	case <-t.Ended:
	default:
		_ = syscall.Kill(-t.Process.Process.Pid, syscall.SIGKILL) // it may have just ended
	}
	t.TTY.Close()
	<-t.Ended
}
