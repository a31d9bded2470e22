# A template variable was never filled in, so the image name is not valid.
target=deployment/web
state=stuck
causes=(image-invalid)
facts=('app:\$TAG' 'not a valid')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k set image deployment/web 'app=registry.test/app:$TAG'
  pods_show InvalidImageName
}
