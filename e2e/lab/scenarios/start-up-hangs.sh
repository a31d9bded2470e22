# The new version has no startup probe. It logs the first steps of its start, and then nothing more.
target=deployment/web
state=progressing
causes=(not-ready)
facts=('connection refused' 'loaded shard 3 of 8')
wrong=('shows progress')

arrange() {
  lab image stalls:v2 'for i in 1 2 3; do echo "loaded shard $i of 8"; done; sleep 1d'
  healthy Deployment web 1
  k set image deployment/web app=registry.test/stalls:v2
  events_show 'Pulled.*stalls:v2'
}
