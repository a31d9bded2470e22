# A chart upgrade changes a pod label that the Service still selects on, so the rollout succeeds and the Service has no endpoints.
target=deployment/gateway
state=degraded
causes=(service-selects-nothing)
facts=('service' 'selector|selects|endpoints|matches no')
wrong=('crash' 'ImagePullBackOff')

arrange() {
  healthy Deployment gateway 2 'spec: {template: {metadata: {labels: {component: controller}}}}'
  k apply -f - <<<'{apiVersion: v1, kind: Service, metadata: {name: gateway}, spec: {selector: {app: gateway, component: controller}, ports: [{port: 80, targetPort: 8080}]}}'
  eventually 30 shows '10\.244' get endpointslices
  k patch deployment/gateway -p 'spec: {template: {metadata: {labels: {component: null, app.kubernetes.io/component: controller}}, spec: {containers: [{name: app, image: "registry.test/app:v2"}]}}}'
  k rollout status deployment/gateway --timeout=90s
  eventually 60 shows '^$' get endpointslices -o 'jsonpath={.items[*].endpoints[*].addresses}'
}
