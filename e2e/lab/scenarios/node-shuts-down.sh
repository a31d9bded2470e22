# A node shuts down gracefully, as a spot instance does. Its pods end as failed, and are replaced on the other node.
target=deployment/web
state=complete
nodes=(oak-1 oak-2)
facts=('2 of 2 available')
wrong=('turns its pods away|get evicted')

arrange() {
  add_node oak-1
  healthy Deployment web 2
  k set image deployment/web app=registry.test/app:v2
  k rollout status deployment/web --timeout=120s
  add_node oak-2
  lab node shutdown oak-1
  pods_show 'node shutdown'
  eventually 120 shows '^2$' get deployment/web -o 'jsonpath={.status.availableReplicas}'
}
