# A dead node uses up a DaemonSet's maxUnavailable of 1, so its release never reaches the living one.
target=daemonset/agent
state=stuck
causes=(node-down)
since=1.34
nodes=(cedar-1 cedar-2)
facts=('cedar-2' 'NotReady' 'not to blame')
wrong=('rolltop undo')

arrange() {
  add_nodes
  healthy DaemonSet agent 1
  lab node stop cedar-2
  found_dead cedar-2
  eventually 60 shows False get pods -o 'jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}'
  k set image daemonset/agent app=registry.test/app:v2
  pods_show deletionTimestamp
}
