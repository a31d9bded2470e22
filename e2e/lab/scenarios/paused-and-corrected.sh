# A bad release was paused, and a corrected image set while it is still paused.
target=deployment/web
state=stuck
causes=(image-not-found paused)
facts=('app:v22' 'resume it, since its template has been changed')

arrange() {
  healthy Deployment web 2
  k set image deployment/web app=registry.test/app:v22
  pods_show ImagePullBackOff
  k rollout pause deployment/web
  k set image deployment/web app=registry.test/app:v3
}
