# The release is sound, but its new pod cannot start because the cache that it needs is failing.
target=deployment/web
state=stuck
causes=(dependency-down crash)
facts=('deployment/cache' 'cannot be pulled' 'connection refused' 'undo will likely not help')
wrong=('undo(es)? to')

arrange() {
  lab image shop/needs-cache:2 'echo "fatal: dial tcp $CACHE_ADDR: connect: connection refused" >&2; exit 1'
  healthy Deployment web 1 "$(template '{containers: [{name: app, env: [{name: CACHE_ADDR, value: "cache:6379"}]}]}')"
  workload Deployment cache 1 | sed 's/app:v1/cache:7/' | k apply -f -
  service cache '{app: cache}'
  change deployment/web '{containers: [{name: app, image: "registry.test/shop/needs-cache:2"}]}'
  pods_show 'restartCount: [2-9]'
}
