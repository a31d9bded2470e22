# A chart upgrade gives its CronJob a command that the image does not have; the Deployment is fine, and every scheduled run fails.
# https://github.com/apache/airflow/issues/11146
target=deployment/sched-web
state=degraded
causes=(cronjob-failed)
facts=('sched-cleanup' 'executable file not found|not found in .?PATH|command[^.]{0,40}(not found|not exist)')
wrong=('OOMKilled')

. "$HERE/scenarios/reports.bash"

arrange() {
  sched 1.0.0 v1 '[echo, removed 0 pods]'
  eventually 100 shows Complete get jobs
  sched 1.1.0 v2 '[purge-finished-pods]'
  eventually 150 shows Failed get jobs
}
