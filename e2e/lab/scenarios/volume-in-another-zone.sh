# The new revision's claim is bound to a volume in a zone that has no node.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('uploads' 'zone In eu-9z')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  kubectl apply -f - <<<"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS}, spec: {capacity: {storage: 1Gi},
    storageClassName: $NS, accessModes: [ReadWriteOnce], local: {path: /tmp},
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [eu-9z]}]}]}}}}"
  k apply -f - <<<"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads},
    spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
  k wait pvc/uploads --for=jsonpath='{.status.phase}'=Bound --timeout=60s
  change deployment/web '{volumes: [{name: data, persistentVolumeClaim: {claimName: uploads}}], containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}]}'
  pods_show Unschedulable
}

restore() { kubectl delete persistentvolume "$NS" --ignore-not-found --wait=false; }
