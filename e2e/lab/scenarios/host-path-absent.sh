# The new revision mounts a host folder that the node does not have.
target=deployment/web
state=stuck
causes=(mount-failed)
facts=('certs' '/srv/no-certs' 'not a directory')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: certs, hostPath: {path: /srv/no-certs, type: Directory}}],
    containers: [{name: app, volumeMounts: [{name: certs, mountPath: /certs}]}]}'
  events_show FailedMount
}
