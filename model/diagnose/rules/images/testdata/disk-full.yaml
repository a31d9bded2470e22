# The image does not fit on the node's disk.
target: deployment/web
now: 2026-01-02T15:01:00Z
expect:
  state: stuck
  causes: [image-pull-failed]
  facts: [the node's disk is full, free space on node node-1]
  wrong: [not found]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, creationTimestamp: "2026-01-02T15:00:00Z"}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "shop/web:v1"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-1
  creationTimestamp: "2026-01-02T15:00:00Z"
  labels: {app: web}
  annotations: {deployment.kubernetes.io/revision: "1"}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]
spec:
  replicas: 1
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "shop/web:v1"}]}
status: {replicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1-a
  creationTimestamp: "2026-01-02T15:00:00Z"
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1, controller: true}]
spec:
  nodeName: node-1
  containers: [{name: app, image: "shop/web:v1"}]
status:
  phase: Pending
  startTime: "2026-01-02T15:00:00Z"
  containerStatuses:
    - name: app
      state:
        waiting:
          reason: ErrImagePull
          message: "write /var/lib/containerd/ingest: no space left on device"
