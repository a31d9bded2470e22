target: deployment/web
namespace: shop
now: 2026-12-30T06:48:53Z
expect:
  state: progressing
  causes: [job-running]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-29T06:48:52Z"
  managedFields:
    - apiVersion: apps/v1
      fieldsV1:
        f:spec:
          f:template: {}
      manager: kubectl-client-side-apply
      time: "2026-12-30T06:48:32Z"
  name: web
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
    type: RollingUpdate
  template:
    spec:
      containers:
        - image: registry.test/web:v2
          name: app
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  creationTimestamp: "2026-12-29T06:48:52Z"
  name: web-h1
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  replicas: 0
  template:
    spec:
      containers:
        - image: registry.test/web:v1
          name: app
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
  creationTimestamp: "2026-12-30T06:48:32Z"
  name: web-h2
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  replicas: 2
  template:
    spec:
      containers:
        - image: registry.test/web:v2
          name: app
status:
  readyReplicas: 2
  replicas: 2
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T06:48:32Z"
  name: web-h2-0
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-h2
status:
  conditions:
    - lastTransitionTime: "2026-12-30T06:48:34Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T06:48:32Z"
  name: web-h2-1
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-h2
spec:
  containers:
    - name: app
status:
  conditions:
    - lastTransitionTime: "2026-12-30T06:48:34Z"
      status: "True"
      type: Ready
  containerStatuses:
    - name: app
      state:
        running:
          startedAt: "2026-12-30T06:48:33Z"
---
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: "2026-12-30T06:48:32Z"
  name: web-migrate
spec:
  template:
    spec:
      containers:
        - image: registry.test/web:v2
          name: migrate
