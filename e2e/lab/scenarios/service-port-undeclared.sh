# Nothing is wrong: a release declares a metrics port in place of the main one, on which the server still listens.
target=deployment/web
state=complete
wrong=('reaches no' 'may be meant' 'degraded')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080}]}]}')"
  service web '{app: web}'
  k patch deployment/web --type=json -p '[{"op": "replace", "path": "/spec/template/spec/containers/0/ports", "value": [{"containerPort": 9102}]}]'
  k rollout status deployment/web --timeout=90s
}
