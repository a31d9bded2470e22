package cli

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// suspend does what ctrl+z does where the terminal is not raw.
func suspend() {
	_ = unix.Kill(0, unix.SIGTSTP) // a process may always signal its own group
}

// followJobControl gives the terminal back to the shell while the process is stopped, and takes it again afterwards.
func (s *fullScreen) followJobControl() (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, unix.SIGTSTP, unix.SIGCONT)
	go func() {
		for received := range signals {
			switch {
			case received == unix.SIGCONT: // after a SIGSTOP, which cannot be caught, the shell has reset the terminal
				s.lend(func() {})
			case hasJobControl():
				s.lend(func() { stopUntilContinued(signals) })
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// hasJobControl is false where no shell could continue the process, as under ssh -t HOST rolltop.
func hasJobControl() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp()
}

func stopUntilContinued(signals <-chan os.Signal) {
	_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // a process may always signal itself
	for received := range signals {
		if received == unix.SIGCONT {
			return
		}
	}
}
