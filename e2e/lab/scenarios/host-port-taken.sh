# The old pod holds the host port that the new one needs, and may not go first.
target=deployment/web
state=stuck
causes=(surge-deadlock)
facts=('hostPort 18080' 'maxUnavailable 0')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1 "$(template '{containers: [{name: app, ports: [{containerPort: 8080, hostPort: 18080}]}]}')"
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
}
