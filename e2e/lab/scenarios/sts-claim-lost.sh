# The volume of db-0 was deleted, so its claim is Lost and its next pod cannot be placed.
target=statefulset/db
state=stuck
causes=(claim-unbound)
facts=('data-db-0 is Lost' 'disk-7' 'undo will not help')

arrange() {
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk-7},
    spec: {capacity: {storage: 1Gi}, storageClassName: $NS, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}}}"
  healthy StatefulSet db 1 "spec: {volumeClaimTemplates: [{metadata: {name: data},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}"
  kubectl delete pv disk-7 --wait=false
  kubectl patch pv disk-7 --type=merge -p '{"metadata": {"finalizers": null}}'
  eventually 30 shows Lost get pvc
  k set image statefulset/db app=registry.test/app:v2
  pods_show Unschedulable
}
