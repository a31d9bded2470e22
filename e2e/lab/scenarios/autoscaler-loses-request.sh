# A release drops the CPU request that its autoscaler goes by.
target=deployment/web
state=degraded
causes=(autoscaler-blind)
facts=('Autoscaler web' 'missing request for cpu')
since=1.21

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, resources: {requests: {cpu: 50m}}}]}')"
  k autoscale deployment/web --min 1 --max 2 --cpu-percent 90
  eventually 150 shows ValidMetricFound get horizontalpodautoscaler/web -o yaml
  change deployment/web '{containers: [{name: app, resources: {requests: null}}]}'
  eventually 150 shows 'missing request' get horizontalpodautoscaler/web -o yaml
}
