# A new quota on memory limits makes every pod state one.
target=deployment/web
state=stuck
causes=(quota-needs-resources)
facts=('team-budget' 'limits\.memory')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k create quota team-budget --hard=limits.memory=1Gi
  eventually 30 shows 0/1Gi get quota
  k set image deployment/web app=registry.test/app:v2
  refused
}
