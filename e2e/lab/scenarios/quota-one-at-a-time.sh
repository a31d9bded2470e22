# A pod quota is full, but maxUnavailable 1 lets the rollout go on one pod at a time.
target=deployment/web
state=progressing
causes=(quota-exceeded starting)
facts=('ResourceQuota few' 'old pod will make room')

arrange() {
  lab image warm:v2 'sleep 900'
  healthy Deployment web 2 'spec: {strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}}'
  k create quota few --hard pods=2
  eventually 60 shows 'pods: 2/2' get quota
  change deployment/web '{containers: [{name: app, image: "registry.test/warm:v2", startupProbe: {tcpSocket: {port: 8080}, failureThreshold: 120}}]}'
  events_show 'Startup probe failed'
}
