# The pod's settings name a Service that is scaled to zero, but its log shows that it fails for a reason of its own.
target=deployment/web
state=stuck
causes=(crash)
facts=('unknown setting' 'undo(es)? to revision 1')
wrong=('depends on' 'scaled to zero')

arrange() {
  lab image shop/bad-setting:2 'echo "fatal: unknown setting pool_mode" >&2; exit 1'
  healthy Deployment web 1 "$(template '{containers: [{name: app, env: [{name: MAILER_URL, value: "http://mailer"}]}]}')"
  healthy Deployment mailer 0
  service mailer '{app: mailer}'
  change deployment/web '{containers: [{name: app, image: "registry.test/shop/bad-setting:2"}]}'
  pods_show 'restartCount: [2-9]'
}
