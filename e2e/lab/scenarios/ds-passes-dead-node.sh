# A DaemonSet's release goes on past a dead node, because maxUnavailable is 2. Its new pod is slow to start.
target=daemonset/agent
state=progressing
causes=(starting)
nodes=(birch-1 birch-2)
facts=('startup probe')
wrong=('replacement waits' 'is stuck')

arrange() {
  lab image warming:v2 'sleep 900'
  add_nodes
  healthy DaemonSet agent 1 'spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}'
  lab node stop birch-2
  found_dead birch-2
  change daemonset/agent '{containers: [{name: app, image: "registry.test/warming:v2",
    startupProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2, failureThreshold: 600}}]}'
  pods_show deletionTimestamp
  outlast 25
}
