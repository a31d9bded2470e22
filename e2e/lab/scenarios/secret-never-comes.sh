# The new revision mounts a Secret that an operator should make, and none does.
target=deployment/web
state=stuck
causes=(config-missing)
facts=('Secret web-tls does not exist')

arrange() {
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: tls, secret: {secretName: web-tls}}],
    containers: [{name: app, volumeMounts: [{name: tls, mountPath: /tls}]}]}'
  events_show FailedMount
}
