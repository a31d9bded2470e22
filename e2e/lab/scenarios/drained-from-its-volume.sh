# A pod has been drained from the only node that its volume can be used on.
target=statefulset/db
state=degraded
causes=(unschedulable)
nodes=(teak-1 teak-2)
facts=('teak-1' 'cordon')
wrong=('rolltop undo')

arrange() {
  disk_class '{}'
  add_node teak-1
  healthy StatefulSet db 1 "spec: {volumeClaimTemplates: [{metadata: {name: data},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}"
  k set image statefulset/db app=registry.test/app:v2
  k rollout status statefulset/db --timeout=120s
  add_node teak-2
  lab node drain teak-1
  pods_show Unschedulable
}

restore() { remove_disks; }
