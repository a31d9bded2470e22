# The new readiness probe asks for a path that the server does not have.
target=deployment/web
state=stuck
causes=(not-ready)
facts=('/ready' '404')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, readinessProbe: {httpGet: {path: /ready}}}]}'
  events_show 'statuscode: 404'
}
