# A controller may not list what it watches. It says so again and again, and then dies of a timeout.
target=deployment/operator
state=stuck
causes=(crash)
facts=('crash|exit|restart' 'widgets.{0,20} is forbidden')
wrong=('OOMKilled|out of memory' 'ImagePullBackOff')

arrange() {
  lab image shop/operator:2 "$(cat <<'SCRIPT'
say() { echo "$1$(date '+%m%d %T').000000       1 $2] $3"; }
say I main.go:40 'starting manager'
for try in 1 2 3; do say W reflector.go:539 'failed to list *v1.Widget: widgets.shop.test is forbidden'; done
say F controller.go:203 'failed to wait for caches to sync: timed out waiting for the condition'
exit 1
SCRIPT
)"
  healthy Deployment operator 1
  change deployment/operator '{containers: [{name: app, image: "registry.test/shop/operator:2"}]}'
  pods_show 'restartCount: [2-9]'
}
