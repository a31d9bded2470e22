# Nothing wrong: the Service offers a port over TCP and UDP, and the pods declare only the first.
target=deployment/web
state=complete
causes=()
facts=('complete')
wrong=('UDP')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080}]}]}')"
  service web '{app: web}' '[{name: a, port: 53, targetPort: 8080, protocol: UDP}, {name: b, port: 53, targetPort: 8080}]'
  outlast 15
}
