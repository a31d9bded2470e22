# The node has memory for the old pod or the new one, but not for both.
target=deployment/web
state=stuck
causes=(surge-deadlock)
facts=('insufficient memory' 'deadlock' 'maxUnavailable 0')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  local has; has=$(kubectl get node node-1 -o 'jsonpath={.status.allocatable.memory}')
  healthy Deployment web 1 "$(template "{containers: [{name: app, resources: {requests: {memory: $((${has%Ki} * 6 / 10240))Mi}}}]}")"
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
}
