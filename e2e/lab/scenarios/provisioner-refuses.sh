# The scheduler waits for the new pod's volume, which the provisioner fails to make, time after time.
target=deployment/web
state=stuck
causes=(claim-unbound)
facts=('uploads' 'disk quota exceeded')
wrong=('No scheduler has looked' 'kube-scheduler')

arrange() {
  disk_class '{failures: "1000", error: "rpc error: code = Internal desc = disk quota exceeded in this region"}'
  healthy Deployment web 1
  gains_disk deployment/web
  events_show ProvisioningFailed
}

restore() { remove_disks; }
