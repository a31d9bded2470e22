{{/* Each of these takes (list $ NAME ...). */}}

{{- define "shop.selector" -}}
{app.kubernetes.io/name: shop, app.kubernetes.io/component: {{ index . 1 }}}
{{- end }}

{{/* NAME PORT */}}
{{- define "shop.service" -}}
apiVersion: v1
kind: Service
metadata: {name: shop-{{ index . 1 }}}
spec:
  ports: [{name: main, port: {{ index . 2 }}, targetPort: main}]
  selector: {{ include "shop.selector" . }}
---
{{- end }}

{{/* NAME KIND ANNOTATIONS: a workload, as far as its list of volumes. */}}
{{- define "shop.workload" -}}
{{- $ := index . 0 }}{{ $name := index . 1 }}{{ $values := index $.Values $name -}}
apiVersion: apps/v1
kind: {{ index . 2 }}
metadata: {name: shop-{{ $name }}}
spec:
  replicas: {{ $values.replicas }}
  {{- if eq (index . 2) "StatefulSet" }}
  serviceName: shop-{{ $name }}
  {{- end }}
  selector: {matchLabels: {{ include "shop.selector" . }}}
  template:
    metadata:
      labels: {{ include "shop.selector" . }}
      {{- $annotations := index . 3 }}
      {{- with $values.restarted }}{{ $_ := set $annotations "kubectl.kubernetes.io/restartedAt" (toString .) }}{{ end }}
      annotations: {{ toJson $annotations }}
    spec:
      {{- include "shop.pod" $ | nindent 6 }}
{{- end }}

{{/* This one takes $. */}}
{{- define "shop.pod" -}}
securityContext: {runAsUser: 1000, runAsGroup: 1000}
enableServiceLinks: false
automountServiceAccountToken: false
terminationGracePeriodSeconds: 10
volumes:
  - {name: runtime, hostPath: {path: {{ .Values.runtime }}}}
{{- end }}

{{/* NAME ENV: a container, as far as its list of mounts. */}}
{{- define "shop.container" -}}
{{- $ := index . 0 }}{{ $name := index . 1 }}{{ $values := index $.Values $name -}}
name: {{ $name }}
image: registry.test/shop/{{ $name }}:{{ $values.tag }}
workingDir: /app
env:
  - {name: PATH, value: "{{ $.Values.runtime }}/bin:{{ $.Values.runtime }}/sbin:/bin"}
  {{- range $key, $value := merge (deepCopy (default dict $values.env)) (index . 2) }}
  - {name: {{ $key }}, value: {{ quote $value }}}
  {{- end }}
volumeMounts:
  - {name: runtime, mountPath: {{ $.Values.runtime }}, readOnly: true}
{{- end }}

{{/* This one takes a port. */}}
{{- define "shop.http" -}}
ports: [{name: main, containerPort: {{ . }}}]
readinessProbe: {httpGet: {path: /healthz, port: main}, periodSeconds: 5, timeoutSeconds: 3}
lifecycle: {preStop: {sleep: {seconds: 3}}}
{{- end }}
