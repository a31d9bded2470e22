# A Canary's target does not exist.
target: canary/web
namespace: t-4sbbtk
now: 2026-12-29T04:54:56Z
expect:
  state: stuck
  causes: [spec-invalid]
  facts: [Deployment web. was not found]
---
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  creationTimestamp: "2026-12-29T04:54:45Z"
  name: web
spec:
  targetRef:
    kind: Deployment
    name: web
status:
  lastTransitionTime: "2026-12-29T04:54:45Z"
  phase: Initializing
