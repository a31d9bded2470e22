# The customers have a namespace of their own, so that rolltop never reads what it is scored against.
apiVersion: v1
kind: Namespace
metadata: {name: "@SHOP@-customers"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: customers, namespace: "@SHOP@-customers"}
spec:
  selector: {matchLabels: {app: customers}}
  template:
    metadata: {labels: {app: customers}}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: runtime, hostPath: {path: "@RUNTIME@"}}]
      containers:
        - name: customers
          image: registry.test/shop/customers:1.0.0
          command: ["@RUNTIME@/bin/python", /app/customers.py]
          env: [{name: SHOP_URL, value: "http://shop-web.@SHOP@.svc.cluster.local.:8080"}]
          volumeMounts: [{name: runtime, mountPath: "@RUNTIME@", readOnly: true}]
