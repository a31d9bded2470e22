# The new revision mounts a folder where the image has a file.
target=deployment/web
state=stuck
causes=(start-failed)
facts=('cannot start' 'not a directory' 'healthz')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: health, emptyDir: {}}], containers: [{name: app, volumeMounts: [{name: health, mountPath: /www/healthz}]}]}'
  pods_show 'StartError|RunContainerError'
}
