# The progress deadline has passed, but the new pod is well within its startup probe.
target=deployment/web
state=progressing
causes=(starting)
facts=('startup probe' 'deadline passed')
wrong=('is stuck|is degraded')

arrange() {
  lab image search:v2 'echo "loading the index"; sleep 900'
  healthy Deployment web 1
  k patch deployment/web -p 'spec: {progressDeadlineSeconds: 5}'
  change deployment/web '{containers: [{name: app, image: "registry.test/search:v2",
    startupProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 5, failureThreshold: 240}}]}'
  eventually 60 shows ProgressDeadlineExceeded get deployment/web -o yaml
}
