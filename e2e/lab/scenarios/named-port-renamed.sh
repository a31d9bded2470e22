# The container's port was renamed, and the probe still names the old one.
target=deployment/web
state=stuck
causes=(not-ready)
facts=('no port named http' 'web \(8080\)')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{name: http, containerPort: 8080}], readinessProbe: {httpGet: {port: http}}}]}')"
  change deployment/web '{containers: [{name: app, ports: [{name: web, containerPort: 8080}]}]}'
  events_show Unhealthy
}
