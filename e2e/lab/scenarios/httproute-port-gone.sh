# A release changes the Service's port, and the HTTPRoute still names the old one.
target=deployment/web
state=degraded
causes=(route-broken)
facts=('HTTPRoute shop' 'port 8000 of Service web' 'it has 80')
alone=yes

# Only the kind is needed: no gateway has to serve the route.
arrange() {
  kubectl apply -f - <<'YAML'
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httproutes.gateway.networking.k8s.io
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: gateway.networking.k8s.io
  scope: Namespaced
  names: {kind: HTTPRoute, plural: httproutes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
YAML
  healthy Deployment web 1
  service web '{app: web}'
  eventually 30 k get httproutes
  k apply -f - <<<'{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: shop}, spec: {rules: [{backendRefs: [{name: web, port: 8000}]}]}}'
}

restore() { kubectl delete crd httproutes.gateway.networking.k8s.io --ignore-not-found; }
