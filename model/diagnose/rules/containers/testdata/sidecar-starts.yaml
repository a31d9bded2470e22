# The program cannot connect to the proxy beside it, which has only just started.
target: deployment/web
namespace: fx-sidecar
now: 2026-12-30T10:24:40Z
expect:
  state: progressing
  causes: [crash]
  facts: [may still be starting]
logs:
  - pod: web-76c4747695-jwctt
    container: app
    exited: true
    lines:
      - 'panic: dial tcp 127.0.0.1:5432: connection refused'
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
  name: web-76c4747695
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
  name: web-76c4747695-jwctt
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-76c4747695
spec:
  containers:
    - image: registry.test/app:v1
      name: app
    - name: proxy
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
    - name: proxy
      state:
        running:
          startedAt: "2026-12-30T10:24:00Z"
  startTime: "2026-12-30T10:23:59Z"
