# The exec readiness probe runs curl, which the image lacks.
target=deployment/web
state=stuck
causes=(not-ready)
facts=('curl cannot be run' 'not found')
wrong=('OCI runtime')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, readinessProbe: {httpGet: null, exec: {command: [curl, -f, "http://localhost:8080/healthz"]}}}]}'
  events_show Unhealthy
}
