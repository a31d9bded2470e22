# A file of a Secret is mounted by subPath, so the running pods never get its new content.
target=deployment/web
state=complete
causes=()
facts=('Secret login was changed' 'only at a restart')
wrong=('made-up')

arrange() {
  k create secret generic login --from-literal=password=first-made-up
  healthy Deployment web 1 "$(template '{volumes: [{name: login, secret: {secretName: login}}],
    containers: [{name: app, volumeMounts: [{name: login, mountPath: /run/password, subPath: password}]}]}')"
  sleep 2 # edits are dated in whole seconds
  k patch secret login -p 'stringData: {password: second-made-up}'
}
