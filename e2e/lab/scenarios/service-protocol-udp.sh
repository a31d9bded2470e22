# The Service says UDP for a port on which the pods serve HTTP.
target=deployment/web
state=degraded
causes=(service-port-gone)
facts=('Service web' 'UDP' 'serve TCP')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080}]}]}')"
  service web '{app: web}' '[{port: 80, targetPort: 8080, protocol: UDP}]'
}
