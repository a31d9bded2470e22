# Nothing is wrong: the failed Jobs are the last release's migration, a chart's test, and somebody else's.
target=deployment/web
state=complete
wrong=('job ' 'degraded')

arrange() {
  local marks="meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: $NS" fails='command: [sh, -c, "exit 1"]'
  healthy Deployment web 1 "metadata: {annotations: {$marks}}"
  job "name: web-migrate-1, annotations: {$marks}" "image: 'registry.test/app:v1', $fails"
  k wait --for=condition=Failed job/web-migrate-1 --timeout=90s
  change deployment/web '{containers: [{name: app, image: "registry.test/app:v2"}]}'
  job 'name: shop-smoke, annotations: {helm.sh/hook: test}' "image: 'registry.test/app:v2', $fails"
  job 'name: export' "image: 'registry.test/app:v2', $fails"
  k wait --for=condition=Failed job/shop-smoke job/export --timeout=90s
  k rollout status deployment/web --timeout=90s
}
