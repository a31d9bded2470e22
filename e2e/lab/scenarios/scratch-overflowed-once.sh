# One pod of a finished rollout has filled its emptyDir, and has been evicted and replaced.
target=deployment/web
state=complete
facts=('was evicted' 'scratch')
wrong=('is degraded' 'rolltop undo')

arrange() {
  healthy Deployment web 2 "$(template '{volumes: [{name: scratch, emptyDir: {sizeLimit: 1Mi}}],
    containers: [{name: app, volumeMounts: [{name: scratch, mountPath: /scratch}]}]}')"
  k exec deployment/web -- dd if=/dev/zero of=/scratch/upload bs=1M count=5
  eventually 180 shows Evicted get pods -o yaml
}
