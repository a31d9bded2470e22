# From the start, the Service's targetPort is not the one that it offers and that the pods declare and are probed on.
target=deployment/web
state=degraded
causes=(service-port-gone)
facts=('Service web' 'port 8081' 'have 8080')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080}]}]}')"
  service web '{app: web}' '[{port: 8080, targetPort: 8081}]'
}
