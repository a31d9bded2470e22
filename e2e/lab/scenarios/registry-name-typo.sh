# The new image's registry does not resolve.
target=deployment/web
state=stuck
causes=(registry-unreachable)
facts=('regstry\.test' 'cannot reach' 'lookup')
wrong=('CrashLoopBackOff')

arrange() {
  healthy Deployment web 1
  k set image deployment/web app=regstry.test/app:v2
  pods_show 'ErrImagePull|ImagePullBackOff'
}
