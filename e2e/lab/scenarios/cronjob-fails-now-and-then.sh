# Nothing wrong with the release: one run of its CronJob has failed, and a later one has succeeded.
target=deployment/sched-web
state=complete
causes=()
facts=('complete')
wrong=('CronJob')

. "$HERE/scenarios/reports.bash"

arrange() {
  { part Deployment sched-web 1 sched "$(runs app:v1)"; cat <<'YAML'
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sched-cleanup}
spec:
  schedule: '* * * * *'
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          containers: [{name: cleanup, image: 'registry.test/app:v1', command: [sh, -c, 'exit $CODE'], envFrom: [{configMapRef: {name: luck}}]}]
YAML
  } | { k create configmap luck --from-literal CODE=1; chart sched 1.0.0 --wait; }
  eventually 100 shows Failed get jobs
  k patch configmap/luck -p 'data: {CODE: "0"}'
  eventually 100 shows . get cronjob/sched-cleanup -o 'jsonpath={.status.lastSuccessfulTime}'
}
