# A DaemonSet surges, but its old pod holds the host port.
target=daemonset/agent
state=stuck
causes=(surge-deadlock)
facts=('19123' 'maxSurge to 0 and maxUnavailable to 1')
wrong=('make room')

arrange() {
  healthy DaemonSet agent 1 'spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, template: {spec: {containers: [{name: app, ports: [{containerPort: 8080, hostPort: 19123}]}]}}}'
  k set image daemonset/agent app=registry.test/app:v2
  pods_show Unschedulable
}
