# The release's migration Job failed, and its Deployment rolled out all the same onto a schema that it does not fit.
target=deployment/engine
state=degraded
causes=(job-failed)
facts=('engine-migrate' 'fail|backoff')
wrong=('ImagePullBackOff' 'OOMKilled')

arrange() {
  lab image shop/engine:0.50 :
  lab image shop/engine:0.51 "$(cat <<'SCRIPT'
if [ "$ROLE" = migrate ]; then
  echo "$(date -u '+%Y/%m/%d %T') OK   0086_add_leases.sql (31ms)"
  echo "$(date -u '+%Y/%m/%d %T') migration 0087_task_priority.sql failed: ERROR: canceling statement due to lock timeout (SQLSTATE 55P03)" >&2; exit 1
fi
(while sleep 5; do echo '{"level":"error","time":"'$(date -u +%FT%TZ)'","service":"dispatcher","error":"ERROR: column t.priority does not exist (SQLSTATE 42703)","message":"could not poll tasks"}'; done) &
SCRIPT
)"
  local labels='{app.kubernetes.io/instance: engine, app.kubernetes.io/managed-by: Helm}' notes="{meta.helm.sh/release-name: engine, meta.helm.sh/release-namespace: $NS}"
  healthy Deployment engine 1 "metadata: {labels: $labels, annotations: $notes}
spec: {template: {spec: {containers: [{name: app, image: 'registry.test/shop/engine:0.50'}]}}}"
  k apply -f - <<<"{apiVersion: batch/v1, kind: Job, metadata: {name: engine-migrate, labels: $labels, annotations: $notes}, spec: {backoffLimit: 1, template: {metadata: {labels: $labels},
    spec: {restartPolicy: Never, containers: [{name: migrate, image: 'registry.test/shop/engine:0.51', env: [{name: ROLE, value: migrate}]}]}}}}"
  change deployment/engine '{containers: [{name: app, image: "registry.test/shop/engine:0.51"}]}'
  k rollout status deployment/engine --timeout=90s
  k wait --for=condition=Failed job/engine-migrate --timeout=90s
}
