# An autoscaler has added a pod, which is still starting.
target=deployment/web
state=progressing
causes=(starting)
facts=('Autoscaler web' 'startup probe')
wrong=('is stuck|is degraded')

arrange() {
  k create configmap gate --from-literal=WAIT=0
  lab image patient:v1 'sleep $WAIT'
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/patient:v1", envFrom: [{configMapRef: {name: gate}}],
    startupProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2, failureThreshold: 600}}]}')"
  k patch configmap gate -p 'data: {WAIT: "900"}'
  k autoscale deployment/web --min=2 --max=4
  eventually 120 shows '0/1 +Running' get pods
}
