# A release renames the container's port, and the Service still asks for the old name.
target=deployment/web
state=degraded
causes=(service-port-gone)
facts=('Service web' 'port named http' 'web \(8080\)' 'undo(es)? to revision 1')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}')"
  service web '{app: web}' '[{port: 80, targetPort: http}]'
  change deployment/web '{containers: [{name: app, ports: [{name: web, containerPort: 8080}]}]}'
  k rollout status deployment/web --timeout=90s
}
