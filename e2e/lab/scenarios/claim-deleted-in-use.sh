# The claim that both revisions use was deleted, and only the old pod keeps it from going.
target=deployment/web
state=stuck
causes=(claim-missing)
facts=('uploads is being deleted' 'goes once no pod uses it' 'undo will not mend')

arrange() {
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS},
    spec: {capacity: {storage: 1Gi}, storageClassName: $NS, accessModes: [ReadWriteOnce], hostPath: {path: /tmp}}}"
  k apply -f - <<<"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
  healthy Deployment web 1 "$(template '{volumes: [{name: d, persistentVolumeClaim: {claimName: uploads}}]}')"
  k delete pvc uploads --wait=false
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
}

restore() { kubectl delete pv "$NS" --wait=false; }
