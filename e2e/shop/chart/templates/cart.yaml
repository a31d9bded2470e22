{{ include "shop.service" (list . "cart" 3000) }}
{{ include "shop.workload" (list . "cart" "Deployment" dict) }}
      containers:
        - {{ include "shop.container" (list . "cart" (dict "REDIS_URL" .Values.cart.redisURL "NODE_ENV" "production" "NODE_PATH" (print .Values.runtime "/node_modules"))) | indent 10 | trim }}
          command: [node, server.js]
          {{- include "shop.http" 3000 | nindent 10 }}
