# An admission policy refuses the new image.
target=deployment/web
state=stuck
causes=(admission-denied)
since=1.30
facts=('ValidatingAdmissionPolicy' 'only v1 is approved')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  kubectl apply -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NS}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
    resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
  validations: [{expression: "object.spec.containers.all(c, c.image.endsWith(':v1'))", message: only v1 is approved}]
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS},
  spec: {policyName: $NS, validationActions: [Deny]}}
YAML
  eventually 30 refuses_v2
  k set image deployment/web app=registry.test/app:v2
  refused
}

restore() { kubectl delete validatingadmissionpolicy,validatingadmissionpolicybinding "$NS" --ignore-not-found; }

refuses_v2() { ! k run trial --image=registry.test/app:v2 --dry-run=server; }
