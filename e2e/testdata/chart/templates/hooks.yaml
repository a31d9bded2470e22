{{- range $event, $script := dict "pre-upgrade" .Values.hook "pre-rollback" .Values.rollbackHook }}
{{- if $script }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $event }}
  annotations: {helm.sh/hook: {{ $event }}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers: [{name: hook, image: {{ $.Values.image }}, command: [sh, -c, {{ $script | quote }}]}]
{{- end }}
{{- end }}
