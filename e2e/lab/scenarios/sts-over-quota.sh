# A StatefulSet's replacement pod is over quota, which shows only in an event.
target=statefulset/db
state=stuck
causes=(quota-exceeded)
facts=('team-budget' 'requests\.cpu')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy StatefulSet db 2 "$(template '{containers: [{name: app, resources: {requests: {cpu: 5m}}}]}')"
  k create quota team-budget --hard=requests.cpu=15m
  eventually 30 shows 10m/15m get quota
  k set resources statefulset/db --requests=cpu=50m
  events_show 'exceeded quota'
}
