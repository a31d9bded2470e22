# The new revision's postStart hook fails, so the kubelet kills the container.
target=deployment/web
state=stuck
causes=(hook-failed)
facts=('postStart' 'cat /etc/licence')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, lifecycle: {postStart: {exec: {command: [cat, /etc/licence]}}}}]}'
  events_show FailedPostStartHook
}
