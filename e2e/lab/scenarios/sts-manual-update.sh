# A StatefulSet with the OnDelete strategy has a new template and all its old pods.
target=statefulset/db
state=held
causes=(on-delete)
facts=('OnDelete' '0 of 2')
wrong=('is stuck|is degraded')

arrange() {
  workload StatefulSet db 2 | kubectl patch --local -f - -o yaml -p 'spec: {updateStrategy: {type: OnDelete}}' | k apply -f -
  k wait statefulset/db --for=jsonpath='{.status.availableReplicas}'=2 --timeout=120s
  k set image statefulset/db app=registry.test/app:v2
}
