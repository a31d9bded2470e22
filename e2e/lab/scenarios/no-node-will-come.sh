# A new pod needs one more node, and the autoscaler says that its group is at its limit.
target=deployment/web
state=stuck
causes=(surge-deadlock)
nodes=(maple-1)
facts=('anti.?affinity' 'max.?unavailable')
wrong=('node is being added')

arrange() {
  add_nodes
  healthy Deployment web 1 "$(one_a_node web)"
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
  lab announce NotTriggerScaleUp "$NS" "$(pending_pods web)"
}
