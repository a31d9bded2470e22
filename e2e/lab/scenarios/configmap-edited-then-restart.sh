# A ConfigMap was broken under running pods, and then a restart was rolled out; undo restores nothing.
target=deployment/web
state=stuck
causes=(crash)
facts=('ConfigMap settings, which it reads, was edited' 'invalid workers' 'undo does not restore')

arrange() {
  lab image cfg:v1 '[ "$WORKERS" -gt 0 ] 2>/dev/null || { echo "fatal: invalid workers: $WORKERS"; exit 1; }'
  k create configmap settings --from-literal WORKERS=4
  healthy Deployment web 2 "$(template '{containers: [{name: app, image: "registry.test/cfg:v1", envFrom: [{configMapRef: {name: settings}}]}]}')"
  sleep 2 # edits are dated in whole seconds
  k patch configmap settings -p '{"data":{"WORKERS":"four"}}'
  k rollout restart deployment/web
  pods_show 'restartCount: [2-9]'
}
