# The new version answers its new probe with a 404 while it warms up, and logs each step.
target=deployment/web
state=progressing
causes=(not-ready)
facts=('404' 'log shows progress' 'warming the cache')
wrong=('is stuck' 'rolltop undo')

arrange() {
  lab image warmer:v2 'httpd -p 8080 -h /www; for i in $(seq 300); do echo "warming the cache of shop-$i"; sleep 2; done'
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, image: "registry.test/warmer:v2", readinessProbe: {httpGet: {path: /warm}}}]}'
  events_show 'statuscode: 404'
  outlast 25
}
