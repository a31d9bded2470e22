# A Helm upgrade waits for a hook whose Secret does not exist, so the workload is untouched.
target=deployment/web
state=degraded
causes=(job-cannot-start)
facts=('Job shop-schema' 'Secret schema-owner does not exist')

arrange() {
  healthy Deployment web 1 "metadata: {annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: $NS}}"
  job 'name: shop-schema, annotations: {helm.sh/hook: pre-upgrade}' 'image: "registry.test/app:v2", envFrom: [{secretRef: {name: schema-owner}}]'
  pods_show CreateContainerConfigError
}
