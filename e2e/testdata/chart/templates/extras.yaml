{{- if .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads}
spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 1Mi}}}
{{- end }}
{{- if .Values.databases }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: {{ .Values.databases }}
  selector: {matchLabels: {app: db}}
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: {{ .Release.Namespace }}, resources: {requests: {storage: 1Mi}}}
  template:
    metadata: {labels: {app: db}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - {name: db, image: {{ .Values.image }}, command: [sleep, 1d], volumeMounts: [{name: data, mountPath: /data}]}
{{- end }}
{{- if .Values.cronJob }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: invoices}
spec:
  schedule: "0 3 1 1 *"
  suspend: false
  jobTemplate:
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: {{ .Values.image }}, command: ["true"]}]}}}
{{- end }}
