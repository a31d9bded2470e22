{{ include "shop.service" (list . "search" 8090) }}
{{ include "shop.workload" (list . "search" "Deployment" dict) }}
      containers:
        - {{ include "shop.container" (list . "search" dict) | indent 10 | trim }}
          command: [java, -Xmx48m, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", Search]
          {{- include "shop.http" 8090 | nindent 10 }}
