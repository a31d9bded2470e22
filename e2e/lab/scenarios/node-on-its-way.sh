# Two new pods wait for nodes that an autoscaler has ordered, and it has told only one of them.
target=deployment/web
state=progressing
causes=(unschedulable)
nodes=(larch-1 larch-2)
facts=('node is being added')
wrong=('deadlock' 'rolltop undo')

arrange() {
  add_nodes
  healthy Deployment web 2 "$(one_a_node web)"
  k patch deployment/web -p 'spec: {strategy: {rollingUpdate: {maxSurge: 2}}}'
  k set image deployment/web app=registry.test/app:v2
  eventually 60 shows '^False False$' get pods --field-selector spec.nodeName= -o 'jsonpath={..conditions[*].status}'
  lab announce Nominated "$NS" "$(pending_pods web | cut -d' ' -f1)"
  outlast 20
}
