# The Ingress names port 8081, which is neither the Service's port nor its targetPort.
target: deployment/web
namespace: shop
now: 2026-12-30T06:21:15Z
expect:
  state: degraded
  causes: [route-broken]
  wrong: [ingress-nginx]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-29T06:21:14Z"
  managedFields:
    - apiVersion: apps/v1
      fieldsV1:
        f:spec:
          f:template: {}
      manager: kubectl
      time: "2026-12-30T06:16:14Z"
  name: web
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - image: registry.test/web:v2
          name: app
          ports:
            - {}
status:
  availableReplicas: 2
  updatedReplicas: 2
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  creationTimestamp: "2026-12-29T06:21:14Z"
  name: web-h1
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  replicas: 0
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - image: registry.test/web:v1
          name: app
          ports:
            - {}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  annotations:
    deployment.kubernetes.io/revision: "2"
  creationTimestamp: "2026-12-30T06:16:14Z"
  name: web-h2
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
spec:
  replicas: 2
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - image: registry.test/web:v2
          name: app
          ports:
            - {}
status:
  readyReplicas: 2
  replicas: 2
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T06:16:14Z"
  name: web-h2-0
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-h2
status:
  conditions:
    - lastTransitionTime: "2026-12-30T06:16:16Z"
      status: "True"
      type: Ready
---
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2026-12-30T06:16:14Z"
  name: web-h2-1
  ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-h2
status:
  conditions:
    - lastTransitionTime: "2026-12-30T06:16:16Z"
      status: "True"
      type: Ready
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  creationTimestamp: "2026-12-29T06:21:14Z"
  name: web
spec:
  rules:
    - http:
        paths:
          - backend:
              service:
                name: web
                port:
                  number: 8081
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-29T06:21:14Z"
  name: web
spec:
  ports:
    - name: http
      port: 80
      targetPort: 8080
  selector:
    app: web
