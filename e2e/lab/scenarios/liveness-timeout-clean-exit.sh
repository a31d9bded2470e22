# A liveness probe times out; the app handles SIGTERM and exits with 0.
target=deployment/web
state=degraded
causes=(liveness-probe-kills)
facts=('liveness' '1s timeout' 'timeoutSeconds')
wrong=('add a startup probe')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, livenessProbe: {exec: {command: [sleep, "3"]}, initialDelaySeconds: 8, periodSeconds: 3, failureThreshold: 2}}]}'
  pods_show 'restartCount: [2-9]'
}
