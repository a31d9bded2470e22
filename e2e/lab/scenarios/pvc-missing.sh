# The new revision mounts a claim that does not exist.
target=deployment/web
state=stuck
causes=(claim-missing)
facts=('PersistentVolumeClaim uploads' 'does not exist')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{volumes: [{name: data, persistentVolumeClaim: {claimName: uploads}}]}'
  pods_show Unschedulable
}
