# A chart upgrade breaks its CronJob while a run is under way. That run still succeeds, and every later one fails.
target=deployment/sched-web
state=degraded
causes=(cronjob-failed)
facts=('sched-cleanup' 'executable file not found|not found in .?PATH|command[^.]{0,40}(not found|not exist)')
wrong=('OOMKilled')

. "$HERE/scenarios/reports.bash"

arrange() {
  sched 1.0.0 v1 '[sleep, "30"]'
  eventually 100 shows Running get jobs
  sched 1.1.0 v2 '[purge-finished-pods]'
  eventually 150 shows Failed get jobs
}
