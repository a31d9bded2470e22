# A paused release has moved the server to another port. The Service works only for as long as the old pods stay.
target=deployment/web
state=held
causes=(service-port-gone paused)
facts=('will reach none of the new pods' 'port 8080' '9090' 'do not let it go on')
wrong=('resumes? the rollout')

arrange() {
  healthy Deployment web 2
  service web '{app: web}'
  k patch deployment/web -p 'spec: {minReadySeconds: 500}'
  change deployment/web '{containers: [{name: app, env: [{name: PORT, value: "9090"}], readinessProbe: {httpGet: {port: 9090}}}]}'
  eventually 90 shows '^3$' get deployment/web -o 'jsonpath={.status.readyReplicas}'
  k rollout pause deployment/web
}
