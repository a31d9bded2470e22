# The smallest Roles for rolltop. Apply them in a namespace, and bind them to a user or group.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rolltop-watch
rules:
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Only where Argo Rollouts or Flagger is installed.
  - apiGroups: [argoproj.io]
    resources: [rollouts, analysisruns]
    verbs: [get, list, watch]
  - apiGroups: [flagger.app]
    resources: [canaries]
    verbs: [get, list, watch]
  # The rest is optional. With it, rolltop finds releases that are ready but broken.
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [metrics.k8s.io]
    resources: [pods]
    verbs: [get, list]
---
# As well as rolltop-watch.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rolltop-act
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [patch]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [patch]
  # Promote, abort and retry write to the status.
  - apiGroups: [argoproj.io]
    resources: [rollouts, rollouts/status]
    verbs: [patch]
  # Only for a broken pod that blocks its own rollback.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
