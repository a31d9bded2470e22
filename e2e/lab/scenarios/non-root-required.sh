# The new revision must not run as root, and its image does.
target=deployment/web
state=stuck
causes=(runs-as-root)
facts=('runAsNonRoot' 'as root')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, securityContext: {runAsNonRoot: true}}]}'
  pods_show CreateContainerConfigError
}
