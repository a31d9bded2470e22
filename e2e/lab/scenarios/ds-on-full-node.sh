# A DaemonSet's new pod asks for more than is free on one of its nodes.
target=daemonset/agent
state=stuck
causes=(unschedulable)
nodes=(pine-1 pine-2)
facts=('pine-2' 'cpu')
wrong=('add a node')

arrange() {
  add_nodes
  local cores; cores=$(k get node/pine-2 -o 'jsonpath={.status.allocatable.cpu}')
  healthy DaemonSet agent 1
  healthy Deployment batch 1 "$(template "{nodeName: pine-2,
    containers: [{name: app, resources: {requests: {cpu: $((cores * 1000 - 100))m}}}]}")"
  change daemonset/agent '{containers: [{name: app, resources: {requests: {cpu: 200m}}}]}'
  pods_show Unschedulable
}
