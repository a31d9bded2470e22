package write

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

func (w *writer) HelmVersion() (major int, err error) {
	command, err := w.client.HelmCommand("version", "--short")
	if err != nil {
		return 0, err
	}
	output, err := command.Output()
	if _, unread := fmt.Sscanf(string(output), "v%d", &major); err != nil || unread != nil || major < 3 {
		return 0, errors.New("helm does not say that it is version 3 or later")
	}
	return major, nil
}

// rollbacks counts the plans of this process that have started Helm, and have not ended.
var rollbacks atomic.Int32

// RollingBack reports whether a rollback through Helm is under way. rolltop should see it out even after a signal.
func RollingBack() bool { return rollbacks.Load() > 0 }

// Helm lets the command end whatever becomes of rolltop, since one that is killed leaves the release locked. So it
// gets a session of its own, which no signal from the terminal reaches, and writes to a file, which unlike a pipe
// needs no reader.
func (w *writer) Helm(ctx context.Context, arguments ...string) error {
	if w.client.ReadOnly() || !w.persists() {
		return model.ErrReadOnly
	}
	command, err := w.client.HelmCommand(arguments...)
	if err != nil {
		return err
	}
	output, err := os.CreateTemp("", "rolltop-helm")
	if err != nil {
		return fmt.Errorf("helm was not run, as there is nowhere for its output: %w", err)
	}
	defer output.Close()
	_ = os.Remove(output.Name()) // it stays open, and is gone once both programs have ended
	command.Stdout, command.Stderr, command.SysProcAttr = output, output, &syscall.SysProcAttr{Setsid: true}

	if !w.startedHelm.Swap(true) {
		rollbacks.Add(1)
	}
	if ctx.Err() != nil {
		return errStopped
	}
	failure := command.Run()
	w.written++ // one that fails may have changed much
	if failure != nil {
		said, _ := io.ReadAll(io.NewSectionReader(output, 0, 1<<20))
		_, complaint, _ := strings.Cut(string(said), "Error: ")
		return model.Denial(fmt.Sprintf("helm failed (%v): %s", failure, helmWords(complaint)))
	}
	return nil
}

// helmWords leaves out what Helm quotes of a refused object, which may be a Secret.
func helmWords(complaint string) string {
	if strings.Contains(complaint, "Secret") && !strings.Contains(complaint, "is forbidden: User") {
		return "it was refused a Secret; helm history has its words"
	}
	return text.Excerpt(mask.Text(complaint), 400)
}
