package model

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/text"
)

// An Exit explains how a container ended.
type Exit struct {
	Code                    int32
	Reason, Signal, Meaning string
}

// Linux's numbers, whatever system rolltop itself runs on.
var signals = map[int32]struct{ name, meaning string }{
	1:  {"SIGHUP", "hung up on"},
	2:  {"SIGINT", "interrupted"},
	3:  {"SIGQUIT", "told to quit"},
	4:  {"SIGILL", "an illegal instruction, often a build for another CPU"},
	5:  {"SIGTRAP", "a trap or failed assertion"},
	6:  {"SIGABRT", "it aborted itself"},
	7:  {"SIGBUS", "a bad memory access, often a full /dev/shm"},
	8:  {"SIGFPE", "an arithmetic error"},
	9:  {"SIGKILL", "killed from outside"},
	11: {"SIGSEGV", "a segmentation fault"},
	13: {"SIGPIPE", "it wrote to a closed pipe"},
	15: {"SIGTERM", "asked to stop"},
	24: {"SIGXCPU", "past its CPU time limit"},
	25: {"SIGXFSZ", "past its file size limit"},
	31: {"SIGSYS", "a system call that seccomp forbids"},
}

// ExitOf reads a termination.
func ExitOf(t *corev1.ContainerStateTerminated) Exit {
	signal := signals[t.ExitCode-128]
	exit := Exit{Code: t.ExitCode, Reason: t.Reason, Signal: signal.name, Meaning: signal.meaning}
	switch {
	case t.Reason == "OOMKilled":
		exit.Meaning = "out of memory"
	case t.Reason == "ContainerStatusUnknown":
		exit.Signal, exit.Meaning = "", "the kubelet lost track of it"
	case exit.NeverStarted():
		exit.Meaning = "it could not be started"
	case t.ExitCode == 0:
		exit.Meaning = "a clean exit"
	case t.ExitCode == 126:
		exit.Meaning = "a command is not executable"
	case t.ExitCode == 127:
		exit.Meaning = "a command was not found"
	}
	return exit
}

// NeverStarted reports whether the runtime failed before the program ran.
func (e Exit) NeverStarted() bool {
	return e.Reason == "StartError" || e.Reason == "ContainerCannotRun"
}

// Brief fits a table: "OOMKilled 137", "SIGSEGV 139", "Exit 1".
func (e Exit) Brief() string {
	switch {
	case e.Reason != "" && e.Reason != "Error":
		return fmt.Sprintf("%s %d", e.Reason, e.Code)
	case e.Signal != "":
		return fmt.Sprintf("%s %d", e.Signal, e.Code)
	}
	return fmt.Sprintf("Exit %d", e.Code)
}

// String gives "code 139 (SIGSEGV, a segmentation fault)".
func (e Exit) String() string {
	if gloss := text.Join(", ", e.Signal, e.Meaning); gloss != "" {
		return fmt.Sprintf("code %d (%s)", e.Code, gloss)
	}
	return fmt.Sprintf("code %d", e.Code)
}

// RunTime is how long a container ran before it ended, or zero if it never started.
func RunTime(exit *corev1.ContainerStateTerminated) time.Duration {
	if exit.StartedAt.Unix() <= 0 {
		return 0
	}
	return exit.FinishedAt.Sub(exit.StartedAt.Time)
}
