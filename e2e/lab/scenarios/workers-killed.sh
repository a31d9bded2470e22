# The new version needs more memory than its limit; the kernel kills gunicorn's workers in mid-request, and the container never restarts.
# https://github.com/canonical/snapcraft.io/pull/5754 , https://github.com/benoitc/gunicorn/issues/2215
target=deployment/store
state=degraded
causes=(new-errors)
facts=('SIGKILL|out of memory|OOM' '32Mi|memory limit')
wrong=('crash.?loop')

. "$HERE/scenarios/reports.bash"
arrange() {
  local access='(n=0; while sleep 2; do n=$((n+1)); echo "10.0.3.4 - - [$(date "+%d/%b/%Y:%T +0000")] \"GET /items/$n HTTP/1.1\" 200 4120 \"-\" \"Mozilla/5.0\""; done) &'
  lab image reports/store:41 "$access"
  lab image reports/store:42 "$access"'
(while sleep 8; do
  awk "BEGIN { s = \"x\"; for (i = 0; i < 27; i++) s = s s }" & worker=$!
  wait $worker 2>/dev/null; [ $? = 137 ] || continue
  echo "[$(date "+%F %T +0000")] [1] [ERROR] Worker (pid:$worker) was sent SIGKILL! Perhaps out of memory?" >&2
  echo "[$(date "+%F %T +0000")] [$((worker+3))] [INFO] Booting worker with pid: $((worker+3))" >&2
done) &'
  healthy Deployment store 2 "$(runs reports/store:41 'resources: {limits: {memory: 32Mi}}')"
  service store '{app: store}'
  sleep 20
  k patch deployment/store -p "$(runs reports/store:42)"
  k rollout status deployment/store --timeout=90s
  logs_show SIGKILL -l app=store
  sleep 15
}
