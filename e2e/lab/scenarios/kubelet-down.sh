# The kubelet has stopped, so the new pod is placed on a node that never starts it.
target=deployment/web
state=stuck
causes=(node-down)
alone=yes
facts=('node-1' 'kubelet|stopped reporting')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  lab stop kubelet
  k set image deployment/web app=registry.test/app:v2
  eventually 30 shows '^node-1 node-1$' get pods -o 'jsonpath={.items[*].spec.nodeName}'
}

restore() { lab start kubelet; node_ready; }
