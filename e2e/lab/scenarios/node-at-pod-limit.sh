# The only worker runs as many pods as it may, and the other node has the control plane's taint.
target=deployment/web
state=degraded
causes=(unschedulable)
nodes=(rowan-1 rowan-2)
facts=('many pods|pod limit|max.?pods')
wrong=('tolerate it')

arrange() {
  add_node rowan-1 --taint node-role.kubernetes.io/control-plane=:NoSchedule
  add_node rowan-2 --max-pods 2
  healthy Deployment web 2
  k scale deployment/web --replicas 3
  pods_show Unschedulable
}
