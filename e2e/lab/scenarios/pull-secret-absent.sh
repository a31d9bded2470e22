# The pull secret that the new revision names does not exist.
target=deployment/web
state=stuck
causes=(image-unauthorized)
facts=('pull secret regcred does not exist')
wrong=('CrashLoopBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{imagePullSecrets: [{name: regcred}], containers: [{name: app, image: "private.test/app:v2"}]}'
  pods_show ImagePullBackOff
}
