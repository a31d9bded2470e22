# A new pod waits for a node that has registered, and still has its cloud's start-up taint. No event tells of it.
target=deployment/web
state=progressing
causes=(unschedulable)
nodes=(lime-1 lime-2)
facts=('lime-2')
wrong=('deadlock' 'rolltop undo')

arrange() {
  add_node lime-1
  healthy Deployment web 1 "$(one_a_node web)"
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
  add_node lime-2 --taint node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule
  outlast 20
}
