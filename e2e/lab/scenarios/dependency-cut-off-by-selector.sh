# Someone edits the selector of the ledger's Service, so the pods of a sound release cannot reach the ledger, whose own pods are fine.
target=deployment/billing
state=stuck
causes=(dependency-down crash)
facts=('Service ledger' 'app=ledger-next' 'not help')
wrong=('undo(es)? to revision 1' 'scaled to zero')

# The lab has no kube-proxy, so the new image only prints what its client would.
arrange() {
  lab image shop/no-ledger:2 'echo "fatal: dial tcp ledger:80: connect: connection refused" >&2; exit 1'
  healthy Deployment ledger 1
  service ledger '{app: ledger}'
  healthy Deployment billing 1
  k patch service/ledger -p '{"spec":{"selector":{"app":"ledger-next"}}}'
  change deployment/billing '{containers: [{name: app, image: "registry.test/shop/no-ledger:2"}]}'
  pods_show 'restartCount: [2-9]'
}
