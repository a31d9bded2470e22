# A native sidecar's startup probe has the wrong port and 20 minutes; the app never starts.
target=deployment/web
state=progressing
causes=(starting)
facts=('proxy' '15021' 'refused')

arrange() {
  healthy Deployment web 1
  change deployment/web '{initContainers: [{name: proxy, image: "registry.test/app:v1", restartPolicy: Always, env: [{name: PORT, value: "15020"}], startupProbe: {httpGet: {path: /healthz, port: 15021}, periodSeconds: 2, failureThreshold: 600}}]}'
  events_show Unhealthy
}
