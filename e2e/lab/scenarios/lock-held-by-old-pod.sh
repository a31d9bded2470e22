# The new pod cannot take a lock on a shared volume, because the old pod holds it.
target=deployment/web
state=stuck
causes=(crash)
facts=('lock DB directory' 'old pod mounts claim tsdb' 'Recreate')

arrange() {
  lab image lock:v1 'mkdir /data/lock 2>/dev/null || { echo "Opening storage failed: lock DB directory: resource temporarily unavailable"; exit 1; }'
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS}, spec: {capacity: {storage: 1Gi}, storageClassName: $NS, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/kubelet/tsdb-$RANDOM, type: DirectoryOrCreate}}}"
  k apply -f - <<<"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: tsdb}, spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
  healthy Deployment web 1 "$(template '{volumes: [{name: d, persistentVolumeClaim: {claimName: tsdb}}], containers: [{name: app, image: "registry.test/lock:v1", volumeMounts: [{name: d, mountPath: /data}]}]}')"
  k rollout restart deployment/web
  pods_show 'restartCount: [2-9]'
}

restore() { kubectl delete persistentvolume "$NS" --ignore-not-found --wait=false; }
