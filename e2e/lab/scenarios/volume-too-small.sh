# A release mounts a claim for which the only volume is too small.
target=deployment/web
state=stuck
causes=(claim-unbound)
facts=('nearest is volume' 'has 1Gi where the claim asks for 5Gi')

arrange() {
  healthy Deployment web 1
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-disk},
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: $NS, hostPath: {path: /tmp/$NS}}}"
  k apply -f - <<<"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}}"
  change deployment/web '{volumes: [{name: data, persistentVolumeClaim: {claimName: uploads}}]}'
  events_show FailedScheduling
}

restore() { kubectl delete persistentvolume "$NS-disk" --ignore-not-found --wait=false; }
