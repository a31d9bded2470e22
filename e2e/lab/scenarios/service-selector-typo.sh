# Someone edits a Service's selector and misspells it, so a healthy Deployment gets no traffic.
target=deployment/checkout
state=degraded
causes=(service-selects-nothing)
facts=('Service front' 'app=chekout' 'edited .* by kubectl' 'undo will not help')

arrange() {
  healthy Deployment checkout 1
  service front '{app: checkout}'
  change deployment/checkout '{containers: [{name: app, image: "registry.test/app:v2"}]}'
  k rollout status deployment/checkout --timeout=90s
  k patch service front -p 'spec: {selector: {app: chekout}}'
}
