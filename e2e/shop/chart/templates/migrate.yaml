apiVersion: batch/v1
kind: Job
metadata:
  name: shop-migrate
  annotations: {helm.sh/hook: "post-install,pre-upgrade", helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"}
spec:
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      {{- include "shop.pod" . | nindent 6 }}
      containers:
        - {{ include "shop.container" (list . "api" (dict "PGHOST" "shop-postgres" "PGUSER" "shop" "PGDATABASE" "postgres")) | indent 10 | trim }}
          envFrom: [{prefix: DB_, secretRef: {name: shop-postgres}}]
          command: [sh, -ec]
          args:
            - |
              until pg_isready; do sleep 2; done
              for file in migrations/*.sql; do echo "applying $file"; PGPASSWORD=$DB_password psql -v ON_ERROR_STOP=1 -f "$file"; done
