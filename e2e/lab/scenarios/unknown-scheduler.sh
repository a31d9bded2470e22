# The new revision names a scheduler that is not running.
target=deployment/web
state=stuck
causes=(scheduler-silent)
facts=('volcano' 'scheduler')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{schedulerName: volcano}'
  pods_show volcano
}
