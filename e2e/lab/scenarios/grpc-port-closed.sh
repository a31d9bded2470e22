# A new gRPC readiness probe asks a port on which nothing listens, which the kubelet reports as a timeout.
target=deployment/web
state=stuck
causes=(not-ready)
facts=('gRPC :9090' 'nothing listens|connection refused' 'declares port 8080')
wrong=('no answer within')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080}]}]}')"
  change deployment/web '{containers: [{name: app, readinessProbe: {httpGet: null, grpc: {port: 9090}}}]}'
  events_show 'probe failed.*9090'
}
