# A new pod crashes, and its log says why.
target: deployment/web
namespace: crash-bad-env
now: 2026-12-25T12:24:25Z
expect:
  state: stuck
  causes: [crash]
  facts: [exit code 1, unsupported database scheme]
logs:
  - pod: web-5db4ff9988-mjd2x
    container: app
    exited: true
    lines:
      - 'FATAL: unsupported database scheme "postgress"'
      - orders starting
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-25T12:24:14Z"
  managedFields:
    - apiVersion: apps/v1
      fieldsV1:
        f:spec:
          f:template: {}
      manager: kubectl-set
      time: "2026-12-25T12:24:19Z"
  name: web
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 25%
    type: RollingUpdate
  template:
    spec:
      containers:
        - env:
            - name: DATABASE_URL
              value: postgress://db/orders
          image: registry.test/orders:v1
          name: app
status:
  conditions:
    - lastTransitionTime: "2026-12-25T12:24:14Z"
      lastUpdateTime: "2026-12-25T12:24:19Z"
      reason: ReplicaSetUpdated
      type: Progressing
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T12:24:14Z"
  name: web-6bd6f899cc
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
        - env:
            - name: DATABASE_URL
              value: postgres://db/orders
          image: registry.test/orders:v1
          name: app
status:
  readyReplicas: 2
  replicas: 2
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
  creationTimestamp: "2026-12-25T12:24:19Z"
  name: web-5db4ff9988
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  template:
    spec:
      containers:
        - env:
            - name: DATABASE_URL
              value: postgress://db/orders
          image: registry.test/orders:v1
          name: app
status:
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-25T12:24:14Z"
  name: web-6bd6f899cc-bfsl2
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-6bd6f899cc
status:
  conditions:
    - lastTransitionTime: "2026-12-25T12:24:17Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-25T12:24:14Z"
  name: web-6bd6f899cc-kk75c
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-6bd6f899cc
status:
  conditions:
    - lastTransitionTime: "2026-12-25T12:24:18Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-25T12:24:19Z"
  name: web-5db4ff9988-mjd2x
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-5db4ff9988
spec:
  containers:
    - image: registry.test/orders:v1
      name: app
  nodeName: node-1
status:
  containerStatuses:
    - lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-25T12:24:21Z"
          reason: Error
          startedAt: "2026-12-25T12:24:21Z"
      name: app
      restartCount: 1
      state:
        waiting:
          reason: CrashLoopBackOff
  startTime: "2026-12-25T12:24:19Z"
