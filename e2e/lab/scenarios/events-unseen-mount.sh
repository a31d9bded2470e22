# A volume does not mount, which only events tell, and the user may not read them.
target=deployment/web
state=progressing
causes=(pod-stalled)
user=viewer
facts=('ContainerCreating' 'events are unseen')
wrong=('is stuck|is degraded')

arrange() {
  k create role most --verb=get,list,watch --resource=deployments,replicasets,pods
  k create rolebinding most --role=most --user=viewer
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: config, secret: {secretName: routes}}], containers: [{name: app, volumeMounts: [{name: config, mountPath: /config}]}]}'
  events_show FailedMount
}
