{{ include "shop.service" (list . "reviews" 9100) }}
{{ include "shop.workload" (list . "reviews" "Deployment" dict) }}
      containers:
        - {{ include "shop.container" (list . "reviews" dict) | indent 10 | trim }}
          command: [/app/reviews]
          {{- include "shop.http" 9100 | nindent 10 }}
