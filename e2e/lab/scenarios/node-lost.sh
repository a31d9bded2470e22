# The node of a finished rollout has gone silent, and its pod still claims to be running.
target=deployment/web
state=degraded
causes=(node-down)
alone=yes
facts=('node-1' 'NotReady')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  lab stop kubelet
  eventually 120 shows '^$' get deployment/web -o 'jsonpath={.status.readyReplicas}'
}

restore() { lab start kubelet; node_ready; }
