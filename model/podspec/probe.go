package podspec

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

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
