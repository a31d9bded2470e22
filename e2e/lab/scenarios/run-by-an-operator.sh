# A ReplicaSet belongs to a controller of a kind that rolltop does not know.
target=replicaset/canary-5d8f
state=unknown
causes=(foreign-controller)
facts=('run by ConfigMap canary' 'does not know')
wrong=('COMPLETE')

arrange() {
  k create configmap canary # stands in for a custom resource: any owner will do
  local owner; owner=$(k get configmap canary -o 'jsonpath={.metadata.uid}')
  workload ReplicaSet canary-5d8f 1 | kubectl patch --local -f - -o yaml \
    -p "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: canary, uid: $owner, controller: true}]}" | k apply -f -
  k wait replicaset/canary-5d8f --for=jsonpath='{.status.readyReplicas}'=1 --timeout=120s
}
