// Logind stands in for systemd-logind on a node of the lab, so that a real kubelet shuts down gracefully.
// On SIGTERM it announces a shutdown, and it exits when the kubelet has let go of its lock.
package main

import (
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

const (
	// The address is the lab's own, so that this never speaks on a machine's real system bus.
	address   = "unix:path=/run/dbus-socket"
	readyFile = "/run/logind-ready"

	busName     = "org.freedesktop.login1"
	managerPath = "/org/freedesktop/login1"
	managerName = "org.freedesktop.login1.Manager"
	// A kubelet that wants longer than this rewrites logind's configuration.
	longestDelay = time.Minute
)

// A manager gives out the writing end of a pipe as its lock. The reading end sees when every copy is closed.
type manager struct{ lock *os.File }

// Inhibit is the method that the kubelet calls.
//
//nolint:unparam // D-Bus only exports a method that returns an error
func (m manager) Inhibit(_, _, _, _ string) (dbus.UnixFD, *dbus.Error) {
	return dbus.UnixFD(m.lock.Fd()), nil
}

func main() {
	shutdown := make(chan os.Signal, 1)
	signal.Notify(shutdown, syscall.SIGTERM)
	released, lock, err := os.Pipe()
	check(err)
	bus, err := dbus.Connect(address)
	check(err)
	check(bus.Export(manager{lock}, managerPath, managerName))
	delay := &prop.Prop{Value: uint64(longestDelay.Microseconds())}
	_, err = prop.Export(bus, managerPath, prop.Map{managerName: {"InhibitDelayMaxUSec": delay}})
	check(err)
	_, err = bus.RequestName(busName, dbus.NameFlagDoNotQueue)
	check(err)
	check(os.WriteFile(readyFile, nil, 0o600))

	<-shutdown
	check(lock.Close())
	check(bus.Emit(managerPath, managerName+".PrepareForShutdown", true))
	check(released.SetReadDeadline(time.Now().Add(longestDelay)))
	_, err = io.Copy(io.Discard, released)
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
