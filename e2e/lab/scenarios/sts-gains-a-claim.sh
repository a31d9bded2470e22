# A StatefulSet was made again over its orphaned pods with a new claim template, which its controller cannot give them.
target=statefulset/db
state=stuck
causes=(controller-fails)
facts=('FailedUpdate' 'delete pod db-0')
wrong=('corrects itself')

arrange() {
  healthy StatefulSet db 2
  k delete statefulset/db --cascade=orphan
  workload StatefulSet db 2 | sed s/app:v1/app:v2/ | kubectl patch --local -f - -o yaml -p 'spec: {volumeClaimTemplates:
    [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}' | k apply -f -
  events_show FailedUpdate
}
