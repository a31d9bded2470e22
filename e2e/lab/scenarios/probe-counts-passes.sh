# A readiness probe passes, and needs 60 successes 15s apart.
target=deployment/web
state=progressing
causes=(not-ready)
facts=('has not failed' '60 times in a row')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, readinessProbe: {periodSeconds: 15, successThreshold: 60, initialDelaySeconds: 5}}]}'
  sleep 70 # past the grace of a probe that must pass once
}
