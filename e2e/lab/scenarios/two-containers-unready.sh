# Two containers run, and the readiness probe of each is wrong in its own way.
target=deployment/web
state=stuck
causes=(not-ready not-ready)
facts=('container app runs but' '/gone' 'container admin runs but' '9999')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, readinessProbe: {httpGet: {path: /gone}}},
    {name: admin, image: "registry.test/app:v1", env: [{name: PORT, value: "9090"}], ports: [{containerPort: 9090}],
      readinessProbe: {httpGet: {path: /healthz, port: 9999}, periodSeconds: 2}}]}'
  events_show 'Readiness probe failed'
}
