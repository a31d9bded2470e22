# A finalizer has kept a deleted Deployment for a minute.
target: deployment/web
now: 2026-01-02T15:01:00Z
expect:
  state: stuck
  causes: [being-deleted]
  facts: [held by finalizer example.com/backup]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  creationTimestamp: "2026-01-02T14:00:00Z"
  deletionTimestamp: "2026-01-02T15:00:00Z"
  finalizers: [example.com/backup]
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "shop/web:v1"}]}
