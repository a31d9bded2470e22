# Nothing is wrong: one Service has been switched to the other colour, one awaits a canary, one has no selector, and one has a port that was never declared.
target=deployment/web
state=complete
wrong=('reaches no' 'may be meant' 'degraded')

arrange() {
  healthy Deployment web 1 'spec: {template: {metadata: {labels: {track: stable}}}}'
  healthy Deployment green 0
  service web '{app: web}'
  service web '{app: green}'
  service web-direct '{app: web}' '[{name: http, port: 80, targetPort: 8080}, {name: debug, port: 6060}]'
  service web-canary '{app: web, track: canary}'
  service web-svc '{}'
}
