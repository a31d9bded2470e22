# The new version listens on 127.0.0.1 only, so the probe is refused.
target=deployment/web
state=stuck
causes=(not-ready)
facts=('refused' '127\.0\.0\.1:8080' 'listens on localhost')

arrange() {
  lab image local:v2 'echo "Running on http://127.0.0.1:8080"; echo "Press CTRL+C to quit"; echo "cache warmed"; exec httpd -f -p 127.0.0.1:8080 -h /www'
  healthy Deployment web 1
  k set image deployment/web app=registry.test/local:v2
  events_show 'connection refused'
}
