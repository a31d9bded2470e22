{{- $config := dict "PAGE_SIZE" (toString .Values.api.pageSize) "LOG_LEVEL" .Values.api.logLevel "DB_HOST" .Values.api.dbHost "QUEUE_URL" "redis://shop-redis:6379/1" -}}
{{- $checksums := dict "checksum/config" (toJson $config | sha256sum) "checksum/secret" (sha256sum .Values.db.appPassword) -}}
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-api}
data: {{ toJson $config }}
---
apiVersion: v1
kind: Secret
metadata: {name: shop-api}
data: {DB_PASSWORD: {{ .Values.db.appPassword | b64enc }}}
---
{{ include "shop.service" (list . "api" 8000) }}
{{ include "shop.workload" (list . "api" "Deployment" $checksums) }}
      containers:
        - {{ include "shop.container" (list . "api" dict) | indent 10 | trim }}
          command: [gunicorn, -b, ":8000", --access-logfile, "-", "app:app"]
          args: {{ toJson .Values.api.args }}
          envFrom: [{configMapRef: {name: shop-api}}, {secretRef: {name: shop-api}}]
          resources: {requests: {memory: 16Mi}, limits: {memory: {{ .Values.api.memory }}}}
          {{- include "shop.http" 8000 | nindent 10 }}
