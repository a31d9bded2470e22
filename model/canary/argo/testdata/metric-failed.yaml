# Argo Rollouts has aborted a canary whose metric failed.
target: rollout/pay
namespace: t-teleth
now: 2026-12-29T05:00:49Z
expect:
  state: stuck
  causes: [analysis-failed]
  facts: [error-rate measured 0.31, at step 2 of 3]
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  creationTimestamp: "2026-12-29T05:00:28Z"
  managedFields:
    - apiVersion: argoproj.io/v1alpha1
      fieldsV1:
        f:spec:
          f:template: {}
      manager: kubectl-patch
      time: "2026-12-29T05:00:32Z"
  name: pay
spec:
  replicas: 2
  strategy:
    canary:
      steps:
        - setWeight: 50
        - analysis: {}
        - pause: {}
status:
  abort: true
  abortedAt: "2026-12-29T05:00:47Z"
  canary:
    currentStepAnalysisRunStatus:
      name: pay-6446c8f6d9-2-1
  currentPodHash: 6446c8f6d9
  stableRS: 57b6df9775
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    rollout.argoproj.io/revision: "1"
  creationTimestamp: "2026-12-29T05:00:28Z"
  labels:
    rollouts-pod-template-hash: 57b6df9775
  name: pay-57b6df9775
  ownerReferences:
    - apiVersion: argoproj.io/v1alpha1
      controller: true
      kind: Rollout
      name: pay
spec:
  replicas: 2
  template:
    spec:
      containers:
        - env:
            - name: RELEASE
              value: one
          image: registry.test/app:v1
          name: app
status:
  availableReplicas: 1
  replicas: 2
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    rollout.argoproj.io/revision: "2"
  creationTimestamp: "2026-12-29T05:00:32Z"
  labels:
    rollouts-pod-template-hash: 6446c8f6d9
  name: pay-6446c8f6d9
  ownerReferences:
    - apiVersion: argoproj.io/v1alpha1
      controller: true
      kind: Rollout
      name: pay
spec:
  template:
    spec:
      containers:
        - env:
            - name: RELEASE
              value: two
          image: registry.test/app:v1
          name: app
status:
  availableReplicas: 1
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-29T05:00:28Z"
  name: pay-57b6df9775-9d92w
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: pay-57b6df9775
status:
  conditions:
    - lastTransitionTime: "2026-12-29T05:00:30Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-29T05:00:33Z"
  name: pay-6446c8f6d9-mwv9m
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: pay-6446c8f6d9
status:
  conditions:
    - lastTransitionTime: "2026-12-29T05:00:34Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-29T05:00:47Z"
  name: pay-57b6df9775-8jsnc
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: pay-57b6df9775
spec:
  containers:
    - name: app
  nodeName: node-1
status:
  containerStatuses:
    - name: app
      state:
        waiting:
          reason: ContainerCreating
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisRun
metadata:
  annotations:
    rollout.argoproj.io/revision: "2"
  creationTimestamp: "2026-12-29T05:00:35Z"
  labels:
    step-index: "1"
  name: pay-6446c8f6d9-2-1
  ownerReferences:
    - apiVersion: argoproj.io/v1alpha1
      controller: true
      kind: Rollout
      name: pay
spec:
  metrics:
    - name: error-rate
      successCondition: result < 0.05
status:
  metricResults:
    - measurements:
        - finishedAt: "2026-12-29T05:00:47Z"
          phase: Failed
          value: "0.31"
      name: error-rate
      phase: Failed
  phase: Failed
