# The new version writes more than its emptyDir allows, and is evicted each time.
target=deployment/web
state=stuck
causes=(pods-evicted)
facts=('evicted' 'scratch' '1Mi')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  lab image hoarder:v2 'dd if=/dev/zero of=/scratch/cache bs=1M count=5; sleep 1d'
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: scratch, emptyDir: {sizeLimit: 1Mi}}],
    containers: [{name: app, image: "registry.test/hoarder:v2", volumeMounts: [{name: scratch, mountPath: /scratch}]}]}'
  eventually 180 shows Evicted get pods -o yaml
}
