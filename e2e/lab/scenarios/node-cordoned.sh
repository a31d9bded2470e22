# The only node is cordoned, so the new pod has nowhere to go.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('node-1 is cordoned' 'not to blame')
wrong=('node were')
alone=yes

arrange() {
  healthy Deployment web 1
  kubectl cordon node-1
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
}

restore() { kubectl uncordon node-1; }
