# A StatefulSet's release has to replace a pod whose node has died, and so cannot confirm that it stopped.
target=statefulset/db
state=stuck
causes=(node-down)
nodes=(elm-1)
facts=('elm-1' 'NotReady' 'db-0' 'not to blame')
wrong=('rolltop undo')

arrange() {
  add_nodes
  healthy StatefulSet db 1
  lab node stop elm-1
  k set image statefulset/db app=registry.test/app:v2
  pods_show deletionTimestamp
  found_dead elm-1
}
