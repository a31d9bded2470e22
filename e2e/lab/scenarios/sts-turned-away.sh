# The kubelet turns away a StatefulSet's new pod, which the controller deletes and makes again.
target=statefulset/db
state=stuck
causes=(pods-rejected)
facts=('SysctlForbidden' 'kernel\.msgmax')

arrange() {
  healthy StatefulSet db 1
  change statefulset/db '{securityContext: {sysctls: [{name: kernel.msgmax, value: "65536"}]}}'
  events_show SysctlForbidden
}
