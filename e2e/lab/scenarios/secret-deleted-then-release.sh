# A Secret that both revisions mount was deleted, and then an image was released.
target=statefulset/db
state=stuck
causes=(config-missing)
facts=('Secret tls' 'undo would get stuck too')

arrange() {
  k create secret generic tls --from-literal a=b
  healthy StatefulSet db 2 "$(template '{volumes: [{name: c, projected: {sources: [{secret: {name: tls}}]}}], containers: [{name: app, volumeMounts: [{name: c, mountPath: /tls}]}]}')"
  k delete secret tls
  k set image statefulset/db app=registry.test/app:v2
  events_show FailedMount
}
