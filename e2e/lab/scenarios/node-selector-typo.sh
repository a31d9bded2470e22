# The new revision asks for a node label with a value that no node has.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('kubernetes\.io/os=linus' 'os=linux')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{nodeSelector: {kubernetes.io/os: linus}}'
  pods_show Unschedulable
}
