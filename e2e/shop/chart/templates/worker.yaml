{{ include "shop.workload" (list . "worker" "Deployment" dict) }}
      containers:
        - {{ include "shop.container" (list . "worker" (dict "QUEUE_URL" "redis://shop-redis:6379/1")) | indent 10 | trim }}
          command: [python, worker.py]
