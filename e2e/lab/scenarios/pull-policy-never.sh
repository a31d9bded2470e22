# The new image is not on the node and may not be pulled.
target=deployment/web
state=stuck
causes=(image-never-pulled)
facts=('local:dev' 'Never')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, image: "local:dev", imagePullPolicy: Never}]}'
  pods_show ErrImageNeverPull
}
