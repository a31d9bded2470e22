# The twin of sidecar-starts.yaml: this crash has nothing to do with the proxy.
target: deployment/web
namespace: fx-sidecar2
now: 2026-12-30T10:24:40Z
expect:
  state: stuck
  causes: [crash]
  wrong: [may still be starting]
logs:
  - pod: web-69fcb6558c-gxhdt
    container: app
    exited: true
    lines:
      - 'panic: assignment to entry in nil map'
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-30T10:23:59Z"
  name: web
spec:
  progressDeadlineSeconds: 600
  strategy:
    rollingUpdate:
      maxSurge: 25%
    type: RollingUpdate
  template:
    spec:
      containers:
        - image: registry.test/app:v1
          name: app
        - image: registry.test/app:v1
          name: proxy
status:
  conditions:
    - lastTransitionTime: "2026-12-30T10:23:59Z"
      lastUpdateTime: "2026-12-30T10:23:59Z"
      reason: ReplicaSetUpdated
      type: Progressing
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-30T10:23:59Z"
  name: web-69fcb6558c
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  template:
    spec:
      containers:
        - image: registry.test/app:v1
          name: app
        - image: registry.test/app:v1
          name: proxy
status:
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T10:23:59Z"
  name: web-69fcb6558c-gxhdt
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-69fcb6558c
spec:
  containers:
    - image: registry.test/app:v1
      name: app
  nodeName: node-1
status:
  containerStatuses:
    - lastState:
        terminated:
          exitCode: 2
          finishedAt: "2026-12-30T10:24:16Z"
          reason: Error
          startedAt: "2026-12-30T10:24:16Z"
      name: app
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
  startTime: "2026-12-30T10:23:59Z"
