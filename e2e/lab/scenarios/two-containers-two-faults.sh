# One container has a bad tag, and the other lacks an envFrom Secret.
target=deployment/web
state=stuck
causes=(image-not-found config-missing)
facts=('app:v9' 'shipper-creds')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, image: "registry.test/app:v9"}, {name: shipper, image: "registry.test/app:v1", envFrom: [{secretRef: {name: shipper-creds}}]}]}'
  pods_show CreateContainerConfigError
}
