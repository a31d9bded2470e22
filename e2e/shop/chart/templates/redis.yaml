{{ include "shop.service" (list . "redis" 6379) }}
{{ include "shop.workload" (list . "redis" "Deployment" dict) }}
      containers:
        - {{ include "shop.container" (list . "redis" dict) | indent 10 | trim }}
          command: [redis-server, --dir, /tmp, --protected-mode, "no", --hz, "1"]
          ports: [{name: main, containerPort: 6379}]
          readinessProbe: {tcpSocket: {port: main}, periodSeconds: 5}
