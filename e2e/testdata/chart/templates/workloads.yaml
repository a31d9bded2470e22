{{- range $name, $w := .Values.workloads }}
---
apiVersion: apps/v1
kind: {{ $w.kind | default "Deployment" }}
metadata:
  name: {{ $name }}
  labels: {{ merge (dict "app" $name "part-of" "shop") $.Values.labels | toJson }}
spec:
  {{- if ne ($w.kind | default "") "DaemonSet" }}
  replicas: {{ $w.replicas | default 1 }}
  {{- end }}
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata:
      labels: {app: {{ $name }}}
      {{- if $.Values.checksum }}
      annotations: {checksum/config: {{ sha256sum $.Values.config | quote }}}
      {{- end }}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: {{ $w.image | default $.Values.image }}
          command:
            - sh
            - -c
            - |
              for word in $RELEASE $CONFIG; do case $word in bad*) echo "FATAL: $word is broken"; exit 3;; esac; done
              case $POD in "$OUTAGE"-*) echo "FATAL: the database is down"; exit 3;; esac
              trap exit TERM; httpd -p 8080; sleep 1d & wait
          env:
            - {name: RELEASE, value: {{ $w.release | default "one" | quote }}}
            {{- range $w.extras }}
            - {name: {{ . }}, value: "on"}
            {{- end }}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{configMapRef: {name: settings}}]
          resources: {limits: {memory: 32Mi}, requests: {memory: "0.0078125Gi"}}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      volumes: [{name: unused, configMap: {name: kube-root-ca.crt}}]
{{- end }}
