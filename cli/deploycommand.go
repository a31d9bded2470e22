package cli

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

// deploying says that the user's deploy command runs. rolltop does not end before it does.
var deploying atomic.Bool

// A deployCommand is the user's, with rolltop's own input, output and signals.
type deployCommand struct {
	*exec.Cmd
	// succeeded, unless it is nil, is called once the command has ended well.
	succeeded func()
	wait      func() error
}

// newDeployCommand sends the command's output to standard error unless it may share standard output.
func newDeployCommand(words []string, sharesOutput bool) *deployCommand {
	c := &deployCommand{Cmd: exec.Command(words[0], words[1:]...)}
	c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stderr, os.Stderr
	if sharesOutput {
		c.Stdout = os.Stdout
	}
	return c
}

func (c *deployCommand) hasTerminal() bool { return c.Stdin == os.Stdin && isTerminal(os.Stdin) }

// Start implements gate.Command.
func (c *deployCommand) Start() error {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, os.Interrupt)
	deploying.Store(true)
	over := func() {
		signal.Stop(signals)
		close(signals)
		deploying.Store(false)
	}
	if err := c.Cmd.Start(); err != nil {
		over()
		return err
	}
	c.wait = sync.OnceValue(func() error {
		defer over()
		return c.Cmd.Wait()
	})
	go func() {
		for received := range signals {
			// A terminal sends Ctrl-C to the command too, and many tools take a second one as an order to give up.
			if received != os.Interrupt || !c.hasTerminal() {
				_ = c.Process.Signal(received) // it may have just ended
			}
		}
	}()
	return nil
}

// Wait implements gate.Command.
func (c *deployCommand) Wait() error {
	err := c.wait()
	if err == nil && c.succeeded != nil {
		c.succeeded()
	}
	return err
}

// seeOut waits for a command that is still winding up after a signal.
func (c *deployCommand) seeOut() {
	if c.wait != nil {
		_ = c.wait() // the wait has told how it ended, or was interrupted
	}
}
