--- # What Helm leaves beside each five of crowd's Deployments: its record, without the data, and a hook that has run.
apiVersion: v1
kind: Secret
type: helm.sh/release.v1
metadata:
  name: sh.helm.release.v1.@RELEASE.v3
  labels: {owner: helm, name: "@RELEASE", status: deployed, version: "3"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: "@RELEASE-migrate"
  labels: {app.kubernetes.io/instance: "@RELEASE", app.kubernetes.io/managed-by: Helm}
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec:
      nodeName: crowd-0
      restartPolicy: Never
      serviceAccountName: crowd
      containers: [{name: migrate, image: "registry.test/app:v3"}]
