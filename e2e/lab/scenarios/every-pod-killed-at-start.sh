# The new version builds a cache before it listens, so the liveness probe kills every new pod once; the second start finds the cache and passes.
target=deployment/quotes
state=degraded
causes=(all-restarted)
facts=('liveness' 'restart|killed')
wrong=('ImagePullBackOff' 'OOMKilled|out of memory')

arrange() {
  lab image shop/quotes:11.2 :
  lab image shop/quotes:12.0 "$(cat <<'SCRIPT'
say() { echo "$(date -u +%FT%T.218Z)  INFO 1 --- [quotes] [           main] c.e.quotes.$1 : $2"; }
say QuotesApplication 'Starting QuotesApplication v12.0 using Java 21.0.4 with PID 1'
if [ ! -e /cache/tariffs ]; then
  trap 'exit 143' TERM
  say TariffCache 'No snapshot in /cache, downloading 412 tariff tables'; touch /cache/tariffs; sleep 120 & wait
fi
say TariffCache 'Loaded snapshot from /cache'
say QuotesApplication 'Started QuotesApplication in 1.204 seconds'
SCRIPT
)"
  healthy Deployment quotes 2 'spec: {strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}, template: {spec: {volumes: [{name: cache, emptyDir: {}}], containers: [{name: app, image: "registry.test/shop/quotes:11.2",
    volumeMounts: [{name: cache, mountPath: /cache}], readinessProbe: {timeoutSeconds: 5}, livenessProbe: {httpGet: {path: /healthz, port: 8080}, initialDelaySeconds: 5, periodSeconds: 4, timeoutSeconds: 4}}]}}}'
  change deployment/quotes '{containers: [{name: app, image: "registry.test/shop/quotes:12.0"}]}'
  k rollout status deployment/quotes --timeout=80s
  eventually 30 shows '^1 1$' get pods -o 'jsonpath={.items[*].status.containerStatuses[0].restartCount}'
}
