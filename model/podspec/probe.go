package podspec

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// ProbeTarget says what a probe asks: "GET :8080/healthz".
func ProbeTarget(probe *corev1.Probe) string {
	switch {
	case probe.HTTPGet != nil:
		return mask.Text(fmt.Sprintf("GET :%s%s", probe.HTTPGet.Port.String(), probe.HTTPGet.Path))
	case probe.TCPSocket != nil:
		return "TCP :" + probe.TCPSocket.Port.String()
	case probe.GRPC != nil:
		return fmt.Sprintf("gRPC :%d", probe.GRPC.Port)
	case probe.Exec != nil:
		return "exec " + text.Excerpt(mask.CommandLine(probe.Exec.Command), 60)
	}
	return "nothing"
}

// HookTarget says what a lifecycle hook does.
func HookTarget(hook *corev1.LifecycleHandler) string {
	if hook.Sleep != nil {
		return fmt.Sprintf("sleep %ds", hook.Sleep.Seconds)
	}
	return ProbeTarget(&corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket}})
}

var sleepCommand = regexp.MustCompile(`\bsleep (\d+)s?(\s|;|&|$)`)

// SleepIn is how long a hook says that it will take at the least.
func SleepIn(hook *corev1.LifecycleHandler) time.Duration {
	if hook.Sleep != nil {
		return time.Duration(hook.Sleep.Seconds) * time.Second
	}
	if hook.Exec != nil {
		if m := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " ")); m != nil {
			pause, _ := time.ParseDuration(m[1] + "s") // too long to parse is none
			return pause
		}
	}
	return 0
}

// ProbePort returns the port that an HTTP, TCP or gRPC probe asks.
func ProbePort(probe *corev1.Probe) (port intstr.IntOrString, ok bool) {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port, true
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port, true
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port), true
	}
	return port, false
}
