# The new revision's postStart hook never returns, and no event says so.
target=deployment/web
state=stuck
causes=(hook-failed)
facts=('postStart hook does not return' 'sleep 1d')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, lifecycle: {postStart: {exec: {command: [sleep, 1d]}}}}]}'
  eventually 60 shows ContainerCreating get pods
}

restore() { k delete pods --all --grace-period=1 --wait=false; }
