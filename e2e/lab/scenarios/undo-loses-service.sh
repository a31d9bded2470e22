# A release relabels the pods and the Service together, and its image is missing. The old pods serve, but the Service no longer selects them.
target=deployment/web
state=stuck
causes=(image-not-found)
facts=('undo will not help' 'Service web would reach no pod of revision 1' 'tier=front')

arrange() {
  healthy Deployment web 1
  service web '{app: web, tier: front}'
  k patch deployment/web -p 'spec: {template: {metadata: {labels: {tier: front}}, spec: {containers: [{name: app, image: "registry.test/app:v9"}]}}}'
  pods_show 'ErrImagePull|ImagePullBackOff'
}
