# Another rollout holds the quota's one spare pod. The recording quota-surge is the same wait with no such rollout.
target: deployment/web
namespace: fx-turns
now: 2026-12-30T10:24:40Z
expect:
  state: progressing
  causes: [quota-exceeded]
  facts: [deployment/api has the spare room]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-30T10:23:48Z"
  name: api
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-30T10:23:48Z"
  managedFields:
    - apiVersion: apps/v1
      fieldsV1:
        f:spec:
          f:template: {}
      manager: kubectl-client-side-apply
      time: "2026-12-30T10:23:58Z"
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
        - command:
            - sh
            - -c
            - ': ; httpd -p 8080; trap exit TERM; sleep 1d & wait'
          image: registry.test/app:v1
          name: app
status:
  conditions:
    - lastTransitionTime: "2026-12-30T10:23:48Z"
      lastUpdateTime: "2026-12-30T10:23:58Z"
      reason: NewReplicaSetCreated
      type: Progressing
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-30T10:23:48Z"
  name: web-745b5c9fc6
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  template:
    spec:
      containers:
        - command:
            - sh
            - -c
            - httpd -p 8080; trap exit TERM; sleep 1d & wait
          image: registry.test/app:v1
          name: app
status:
  readyReplicas: 1
  replicas: 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
  creationTimestamp: "2026-12-30T10:23:58Z"
  name: web-856cc5c679
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  template:
    spec:
      containers:
        - command:
            - sh
            - -c
            - ': ; httpd -p 8080; trap exit TERM; sleep 1d & wait'
          image: registry.test/app:v1
          name: app
status:
  conditions:
    - lastTransitionTime: "2026-12-30T10:23:58Z"
      message: 'pods "web-856cc5c679-fh46w" is forbidden: exceeded quota: pods, requested: pods=1, used: pods=3, limited: pods=3'
      reason: FailedCreate
      status: "True"
      type: ReplicaFailure
---
apiVersion: v1
kind: Pod
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T10:23:48Z"
  name: web-745b5c9fc6-g9rfm
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-745b5c9fc6
spec:
  nodeName: node-1
status:
  conditions:
    - lastTransitionTime: "2026-12-30T10:23:49Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
spec:
  nodeName: node-1
