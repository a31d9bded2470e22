package kube

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// PluginShim is the hidden first argument with which rolltop runs itself in front of a credential plugin.
// client-go gives no notice before it runs a plugin, so the shim is how rolltop learns to let go of the terminal.
const PluginShim = "__credential-plugin"

func (c *Config) plugin() string {
	switch provider := c.REST.ExecProvider; {
	case provider == nil:
		return ""
	case len(provider.Args) > 1 && provider.Args[0] == PluginShim:
		return provider.Args[1]
	default:
		return provider.Command
	}
}

// MayPrompt reports whether the credentials come from a plugin that can ask the user something.
func (c *Config) MayPrompt() bool {
	return c.REST.ExecProvider != nil && c.REST.ExecProvider.InteractiveMode != clientcmdapi.NeverExecInteractiveMode
}

// ShareTerminal has lend called around every run of the plugin. lend frees the terminal, calls run, and takes it
// back. The plugin's standard error must be the returned file, which is the shim's line to rolltop.
func (c *Config) ShareTerminal(lend func(run func())) (*os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	provider := c.REST.ExecProvider
	if _, err := exec.LookPath(provider.Command); err != nil {
		return os.Stderr, nil //nolint:nilerr // client-go reports a missing plugin when it comes to run it
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	provider.Command, provider.Args = self, append([]string{PluginShim, provider.Command}, provider.Args...)
	line := os.NewFile(uintptr(ends[0]), "plugin")
	go func() {
		for awaitTurn(line) == nil {
			lend(func() { _ = errors.Join(passTurn(line), awaitTurn(line)) }) // a broken line ends the loop
		}
	}()
	return os.NewFile(uintptr(ends[1]), "shim"), nil
}

func passTurn(line io.Writer) error {
	_, err := line.Write([]byte{0})
	return err
}

func awaitTurn(line io.Reader) error {
	_, err := line.Read(make([]byte, 1))
	return err
}

// RunPluginShim waits for the terminal, runs a plugin on it, and hands it back.
func RunPluginShim(command []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // ctrl+c is for the plugin; the shim must live to hand back
	line := os.Stderr
	if err := errors.Join(passTurn(line), awaitTurn(line)); err != nil {
		return err
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err == nil {
		plugin := exec.Command(command[0], command[1:]...)
		plugin.Stdin, plugin.Stdout, plugin.Stderr = os.Stdin, os.Stdout, terminal
		err = plugin.Run()
	}
	return errors.Join(err, passTurn(line))
}
