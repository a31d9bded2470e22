apiVersion: v1
kind: Secret
metadata: {name: shop-postgres}
data: {password: {{ .Values.db.password | b64enc }}}
---
{{ include "shop.service" (list . "postgres" 5432) }}
{{ include "shop.workload" (list . "postgres" "StatefulSet" dict) }}
        - {name: data, hostPath: {path: {{ .Values.data }}}}
        - {name: password, secret: {secretName: shop-postgres}}
      containers:
        - {{ include "shop.container" (list . "postgres" dict) | indent 10 | trim }}
            - {name: data, mountPath: /data}
            - {name: password, mountPath: /secret}
          command: [sh, -ec]
          args:
            - |
              if [ ! -d /data/db ]; then
                initdb -D /data/db -U shop --pwfile /secret/password -A scram-sha-256 -c scram_iterations=1 --no-sync
                echo 'host all all all scram-sha-256' >>/data/db/pg_hba.conf
              fi
              exec postgres -D /data/db -h 0.0.0.0 -k /tmp -c fsync=off -c shared_buffers=8MB
          ports: [{name: main, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: main}, periodSeconds: 5}
