# Another workload's pod holds the host port that the new revision asks for.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('hostPort 18081' 'pod ingress-')
wrong=('deadlock')

arrange() {
  healthy Deployment ingress 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080, hostPort: 18081}]}]}')"
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, ports: [{containerPort: 8080, hostPort: 18081}]}]}'
  pods_show Unschedulable
}
