# A quota forbids the claim of an ephemeral volume.
target=deployment/web
state=stuck
causes=(claim-missing)
facts=('ephemeral volume' 'exceeded quota: storage-cap')

arrange() {
  k create quota storage-cap --hard=persistentvolumeclaims=0
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: scratch, ephemeral: {volumeClaimTemplate:
    {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}'
  events_show 'exceeded quota'
}
