# The new pod has a scheduling gate that nothing lifts.
target=deployment/web
state=stuck
causes=(scheduling-gated)
facts=('scheduling gate' 'queue\.test/admission')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{schedulingGates: [{name: queue.test/admission}]}'
  pods_show SchedulingGated
}
