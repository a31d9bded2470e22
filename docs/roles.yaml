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
  # Only for a broken pod that blocks its own rollback.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
