{{ include "shop.service" (list . "pricing" 9000) }}
{{ include "shop.workload" (list . "pricing" "Deployment" (dict "prometheus.io/scrape" "true" "prometheus.io/port" "9000")) }}
      containers:
        - {{ include "shop.container" (list . "pricing" dict) | indent 10 | trim }}
          command: [/app/pricing]
          {{- include "shop.http" 9000 | nindent 10 }}
