# The new revision names a PriorityClass that does not exist.
target=deployment/web
state=stuck
causes=(class-missing)
facts=('PriorityClass critcal' 'does not exist')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{priorityClassName: critcal}'
  refused
}
