# A release fails to connect to a Service that does reach its pods, so nothing excuses the release.
target=deployment/billing
state=stuck
causes=(crash)
facts=('connection refused' 'undo(es)? to revision 1')
wrong=('depends on' 'reaches no pod')

arrange() {
  lab image shop/no-ledger:2 'echo "fatal: dial tcp ledger:80: connect: connection refused" >&2; exit 1'
  healthy Deployment ledger 1
  service ledger '{app: ledger}'
  service ledger-next '{app: ledger-next}'
  healthy Deployment billing 1
  change deployment/billing '{containers: [{name: app, image: "registry.test/shop/no-ledger:2"}]}'
  pods_show 'restartCount: [2-9]'
}
