# A policy injects a container with a bad image into every new pod; the release itself is fine.
target=deployment/web
state=stuck
causes=(image-not-found)
since=1.34
facts=('mesh:v9' 'not in the template' 'any revision may get')

arrange() {
  healthy Deployment web 2
  kubectl apply -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: $NS}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
    resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
  mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{spec: Object.spec{containers: [Object.spec.containers{name: "mesh", image: "registry.test/mesh:v9"}]}}'}}]
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS}}
YAML
  eventually 30 shows mesh:v9 run trial --image=x --dry-run=server -o yaml
  k set image deployment/web app=registry.test/app:v2
  pods_show ImagePullBackOff
}

restore() { kubectl delete mutatingadmissionpolicy,mutatingadmissionpolicybinding "$NS"; }
