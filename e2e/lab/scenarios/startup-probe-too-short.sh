# The new version needs a minute, and its startup probe allows six seconds.
target=deployment/web
state=stuck
causes=(startup-probe-kills)
facts=('startup probe fails and kills' 'refused')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  lab image slow:v2 'echo "warming the cache"; sleep 60'
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, image: "registry.test/slow:v2",
    startupProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2}}]}'
  pods_show 'restartCount: [2-9]'
}
