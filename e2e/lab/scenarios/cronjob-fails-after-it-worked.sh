# Nothing wrong with the release: its CronJob has succeeded since the deploy, and one later run has failed.
target=deployment/sched-web
state=complete
causes=()
facts=('complete')
wrong=('CronJob')

. "$HERE/scenarios/reports.bash"

arrange() {
  k create configmap luck --from-literal CODE=0
  sched 1.0.0 v1 "[sh, -c, 'exit \$CODE'], envFrom: [{configMapRef: {name: luck}}]"
  k wait cronjob/sched-cleanup --for 'jsonpath={.status.lastSuccessfulTime}' --timeout 100s
  k patch configmap/luck -p 'data: {CODE: "1"}'
  eventually 150 shows Failed get jobs
}
