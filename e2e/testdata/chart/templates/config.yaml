apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {CONFIG: {{ .Values.config | quote }}}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {url: opensesame-{{ .Values.config }}}
