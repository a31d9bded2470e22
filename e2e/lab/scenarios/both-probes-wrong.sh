# The liveness probe asks the wrong port, and the readiness probe a path that is gone.
target=deployment/web
state=stuck
causes=(liveness-probe-kills)
facts=('liveness probe fails and kills' '9999' 'readiness probe .{0,30}/gone.{0,20} fails too' '404')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, readinessProbe: {httpGet: {path: /gone}},
    livenessProbe: {httpGet: {path: /healthz, port: 9999}, periodSeconds: 3}}]}'
  pods_show 'restartCount: [2-9]'
}
