# The ledger's release renames the port that its Service asks for, so the pods of another, sound release cannot reach it.
target=deployment/billing
state=stuck
causes=(dependency-down crash)
facts=('Service ledger' 'port named http' 'not help')
wrong=('undo(es)? to revision 1' 'scaled to zero')

arrange() {
  lab image shop/no-ledger:2 'echo "fatal: dial tcp ledger:80: connect: connection refused" >&2; exit 1'
  healthy Deployment ledger 1 "$(template '{containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}')"
  service ledger '{app: ledger}' '[{port: 80, targetPort: http}]'
  healthy Deployment billing 1
  change deployment/ledger '{containers: [{name: app, ports: [{name: web, containerPort: 8080}]}]}'
  k rollout status deployment/ledger --timeout=90s
  change deployment/billing '{containers: [{name: app, image: "registry.test/shop/no-ledger:2"}]}'
  pods_show 'restartCount: [2-9]'
}
