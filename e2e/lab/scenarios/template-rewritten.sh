# An admission policy edits every new ReplicaSet, so the Deployment never recognises its own.
target=deployment/web
state=stuck
causes=(template-churn paused)
since=1.34
alone=yes
facts=('mutating' 'injected' 'collisionCount')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  kubectl apply -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: $NS}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
    resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [replicasets]}]
  mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/template/metadata/labels/injected', value: 'yes'}]"}}]
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS}}
YAML
  eventually 60 rewrites
  k set image deployment/web app=registry.test/app:v2
  eventually 60 shows '^([4-9]|[0-9]{2,})$' get deployment/web -o 'jsonpath={.status.collisionCount}'
  k rollout pause deployment/web # or it would fill etcd
}

restore() { kubectl delete mutatingadmissionpolicy,mutatingadmissionpolicybinding "$NS" --ignore-not-found; }

rewrites() { workload ReplicaSet trial 0 | k create --dry-run=server -o yaml -f - | grep -q injected; }
