# A finalizer holds the deleted claim of db-0, so its next pod is not created.
target=statefulset/db
state=stuck
causes=(create-refused)
facts=('data-db-0 is being deleted' 'example.com/backup' 'undo will not help')

arrange() {
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS},
    spec: {capacity: {storage: 1Gi}, storageClassName: $NS, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}}}"
  healthy StatefulSet db 1 "spec: {volumeClaimTemplates: [{metadata: {name: data},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}"
  k patch pvc data-db-0 -p 'metadata: {finalizers: [example.com/backup]}'
  k delete pvc data-db-0 --wait=false
  k set image statefulset/db app=registry.test/app:v2
  events_show 'being deleted'
}

restore() { k patch pvc data-db-0 --type=merge -p '{"metadata": {"finalizers": null}}'; kubectl delete pv "$NS" --wait=false; }
