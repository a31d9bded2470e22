# The new command puts the server in the background and returns.
target=deployment/web
state=stuck
causes=(exits-cleanly)
facts=('code 0' 'httpd')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, command: [httpd, -p, "8080"]}]}'
  pods_show 'restartCount: [1-9]'
}
