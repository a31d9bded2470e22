# The twin of config-unnoticed.yaml: Flagger has had time to look, and has found no change.
target: canary/web
namespace: t-dqgzeu
now: 2026-12-29T05:02:00Z
expect:
  state: complete
---
apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {creationTimestamp: '2026-12-29T04:45:38Z', generation: 1, name: web}
spec:
  analysis: {interval: 1m}
  targetRef: {kind: Deployment, name: web}
status:
  phase: Succeeded
  lastTransitionTime: '2026-12-29T04:46:22Z'
  trackedConfigs: {configmap/settings: x}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations: {deployment.kubernetes.io/revision: '1'}
  creationTimestamp: '2026-12-29T04:45:38Z'
  generation: 4
  labels: {app: web}
  name: web
spec:
  replicas: 0
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: registry.test/app:v1
        envFrom:
        - configMapRef: {name: settings}
status: {observedGeneration: 4}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations: {deployment.kubernetes.io/revision: '1'}
  creationTimestamp: '2026-12-29T04:45:40Z'
  generation: 1
  labels: {app: web-primary}
  name: web-primary
  ownerReferences:
  - {apiVersion: flagger.app/v1beta1, controller: true, kind: Canary, name: web}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web-primary}
  template:
    metadata:
      annotations: {flagger-id: 6619104b-adb6-4684-85b2-914a52b8907e}
      labels: {app: web-primary}
    spec:
      containers:
      - name: app
        image: registry.test/app:v1
        envFrom:
        - configMapRef: {name: settings-primary}
status: {availableReplicas: 1, observedGeneration: 1, readyReplicas: 1, replicas: 1, updatedReplicas: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations: {deployment.kubernetes.io/revision: '1'}
  creationTimestamp: '2026-12-29T04:45:40Z'
  generation: 1
  labels: {app: web-primary, pod-template-hash: 95477595f}
  name: web-primary-95477595f
  ownerReferences:
  - {apiVersion: apps/v1, controller: true, kind: Deployment, name: web-primary}
spec:
  replicas: 1
  selector:
    matchLabels: {app: web-primary, pod-template-hash: 95477595f}
  template:
    metadata:
      annotations: {flagger-id: 6619104b-adb6-4684-85b2-914a52b8907e}
      labels: {app: web-primary, pod-template-hash: 95477595f}
    spec:
      containers:
      - name: app
        image: registry.test/app:v1
        envFrom:
        - configMapRef: {name: settings-primary}
status: {availableReplicas: 1, fullyLabeledReplicas: 1, observedGeneration: 1, readyReplicas: 1, replicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-29T04:45:40Z'
  generation: 1
  labels: {app: web-primary, pod-template-hash: 95477595f}
  name: web-primary-95477595f-znnbn
  ownerReferences:
  - {apiVersion: apps/v1, controller: true, kind: ReplicaSet, name: web-primary-95477595f}
spec:
  containers:
  - {name: app, image: 'registry.test/app:v1'}
status:
  phase: Running
  conditions:
  - {lastTransitionTime: '2026-12-29T04:45:42Z', observedGeneration: 1, status: 'True', type: Ready}
  containerStatuses:
  - name: app
    ready: true
    state:
      running: {startedAt: '2026-12-29T04:45:41Z'}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  creationTimestamp: '2026-12-29T04:45:30Z'
  managedFields:
  - manager: kubectl-patch
    operation: Update
    time: '2026-12-29T05:00:00Z'
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:mode: {}
