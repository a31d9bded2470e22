# A bad release took every old pod down, and was then restarted, so the previous revision has the same image.
target=deployment/web
state=stuck
causes=(image-not-found)
facts=('image v1 . v22' 'to revision 1')

arrange() {
  healthy Deployment web 2 'spec: {strategy: {rollingUpdate: {maxUnavailable: 100%}}}'
  k set image deployment/web app=registry.test/app:v22
  pods_show ImagePullBackOff
  k rollout restart deployment/web
  pods_show restartedAt
}
