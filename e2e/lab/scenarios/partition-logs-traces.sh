# A partition keeps one pod of two on the old revision. The new pod is ready, but logs a Python trace for each request.
target=statefulset/pay
state=stuck
causes=(new-errors partition)
facts=('errors that the old' 'KeyError: vat' 'undo(es)? to revision 1')
wrong=('"partition":0|lower the partition' 'goes no further|nothing stops')

arrange() {
  lab image shop/pay:1 '(while sleep 1; do echo "[$(date +%T)] INFO in app: served"; done) &'
  lab image shop/pay:2 "$(cat <<'SCRIPT'
(while sleep 2; do
  echo "[$(date +%T)] ERROR in app: Exception on /pay [POST]"
  printf 'Traceback (most recent call last):\n  File "/app/a.py", line 9, in pay\n    rate = rates[name]\nKeyError: vat\n'
done) &
SCRIPT
)"
  healthy StatefulSet pay 2 'spec: {updateStrategy: {rollingUpdate: {partition: 1}},
    template: {spec: {containers: [{name: app, image: "registry.test/shop/pay:1"}]}}}'
  k set image statefulset/pay app=registry.test/shop/pay:2
  eventually 120 shows '^1 2$' get statefulset/pay -o 'jsonpath={.status.updatedReplicas} {.status.availableReplicas}'
  sleep 45
}
