# A pod's ephemeral volume is being provisioned, and the pod may still bear the refusal from before its claim existed.
target=deployment/web
state=progressing
causes=(claim-unbound)
facts=('provision')
wrong=('No node can take' 'rolltop undo')

arrange() {
  disk_class '{seconds: "900"}'
  healthy Deployment web 1
  change deployment/web "{containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}],
    volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: $NS,
      accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}"
  events_show 'is provisioning volume'
  outlast 20
}

restore() { remove_disks; }
