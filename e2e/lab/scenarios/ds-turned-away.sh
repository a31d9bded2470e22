# The kubelet turns away a DaemonSet's new pod, which the controller deletes and makes again.
target=daemonset/agent
state=stuck
causes=(pods-rejected)
facts=('SysctlForbidden' 'net\.core\.somaxconn')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy DaemonSet agent 1
  change daemonset/agent '{securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}'
  events_show FailedDaemonPod
}
