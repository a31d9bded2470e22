{{- define "shop.nginx" -}}
daemon off;
pid /tmp/nginx.pid;
error_log stderr notice;
events {}
http {
  access_log /dev/stdout;
  client_body_temp_path /tmp/c; proxy_temp_path /tmp/p; fastcgi_temp_path /tmp/f; uwsgi_temp_path /tmp/u; scgi_temp_path /tmp/s;
  server {
    listen 8080;
    {{ .Values.web.extra }}
    location /healthz { return 200; }
    location /api/ { proxy_pass http://{{ .Values.web.apiUpstream }}; }
    location /cart/ { proxy_pass http://shop-cart:3000; }
    location /price/ { proxy_pass http://shop-pricing:9000; }
    location /reviews/ { proxy_pass http://shop-reviews:9100; }
    location /search/ { proxy_pass http://shop-search:8090; }
  }
}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-web}
data:
  nginx.conf: |
    {{- include "shop.nginx" . | nindent 4 }}
---
{{ include "shop.service" (list . "web" 8080) }}
{{ include "shop.workload" (list . "web" "Deployment" (dict "checksum/config" (include "shop.nginx" . | sha256sum))) }}
        - {name: conf, configMap: {name: shop-web}}
      containers:
        - {{ include "shop.container" (list . "web" dict) | indent 10 | trim }}
            - {name: conf, mountPath: /etc/nginx}
          command: [nginx, -e, stderr, -c, /etc/nginx/nginx.conf]
          {{- include "shop.http" 8080 | nindent 10 }}
