# The new revision names a node that does not exist.
target=deployment/web
state=stuck
causes=(node-down)
facts=('node-9 does not exist')
wrong=('will not help')

arrange() {
  healthy Deployment web 1
  change deployment/web '{nodeName: node-9}'
  pods_show node-9
}
