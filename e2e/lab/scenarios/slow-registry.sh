# The registry takes the request for the new image and never answers.
target=deployment/web
state=progressing
causes=(image-pulling)
alone=yes
facts=('pulling image' 'app:v4')
wrong=('is stuck|is degraded')

arrange() {
  healthy Deployment web 1
  lab freeze registry
  change deployment/web '{containers: [{name: app, image: "registry.test/app:v4", imagePullPolicy: Always}]}'
  events_show 'Pulling image .*app:v4'
}

restore() { lab thaw registry; }
