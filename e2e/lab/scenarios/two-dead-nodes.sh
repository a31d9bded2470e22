# Both nodes of a finished rollout have died, each with one of its pods.
target=deployment/web
state=degraded
causes=(node-down node-down)
nodes=(fir-1 fir-2)
facts=('fir-1' 'fir-2' 'NotReady')
wrong=('rolltop undo')

arrange() {
  add_nodes
  healthy Deployment web 2 "$(one_a_node web)"
  lab node stop fir-1
  lab node stop fir-2
  found_dead fir-1
  found_dead fir-2
}
