# One of a finished DaemonSet's nodes has died, so the controller no longer wants a pod there.
target=daemonset/agent
state=complete
nodes=(ash-1 ash-2)
facts=('ash-2')
wrong=('2 of 1')

arrange() {
  add_nodes
  healthy DaemonSet agent 1
  lab node stop ash-2
  found_dead ash-2
  k annotate daemonset/agent wake=up # the taint alone does not make the controller count its nodes again
  outlast 10
}
