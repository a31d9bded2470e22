# New pods crash on a ConfigMap, which has just been put right; the kubelet has yet to try again.
target=deployment/web
state=stuck
causes=(crash)
facts=('invalid workers' 'not yet been tried with ConfigMap settings')
wrong=('which it reads, was edited' 'undo does not restore' 'may not work')

arrange() {
  lab image cfg:v1 '[ "$WORKERS" -gt 0 ] 2>/dev/null || { echo "fatal: invalid workers: $WORKERS"; exit 1; }'
  k create configmap settings --from-literal WORKERS=4
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/cfg:v1", envFrom: [{configMapRef: {name: settings}}]}]}')"
  k patch configmap settings -p '{"data":{"WORKERS":"four"}}'
  k rollout restart deployment/web
  eventually 240 shows 'restartCount: 4' get pods -o yaml # the next try is then over a minute away
  sleep 3
  k patch configmap settings -p '{"data":{"WORKERS":"4"}}'
}
