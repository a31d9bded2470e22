# The scheduler has chosen a node for the new pod, and waits while a slow provisioner makes its volume.
target=deployment/web
state=progressing
causes=(claim-unbound)
facts=('uploads' 'provision')
wrong=('No scheduler has looked' 'kube-scheduler')

arrange() {
  disk_class '{seconds: "900"}'
  healthy Deployment web 1
  gains_disk deployment/web
  events_show 'is provisioning volume'
  outlast 35
}

restore() { remove_disks; }
