# An ephemeral volume names a StorageClass that does not exist.
target=deployment/web
state=stuck
causes=(claim-unbound)
facts=('web-.*-scratch' 'fast-ssd does not exist')

arrange() {
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: scratch, ephemeral: {volumeClaimTemplate:
    {spec: {storageClassName: fast-ssd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}'
  pods_show Unschedulable
}
