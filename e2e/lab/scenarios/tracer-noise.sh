# Nothing wrong for users: a newer tracing agent looks for a collector that was never there, and prints a stack trace every five seconds while all requests succeed.
# https://github.com/open-telemetry/opentelemetry-java/issues/4279 , https://github.com/quarkusio/quarkus/issues/44372
target=deployment/quotes
state=complete
causes=()
facts=('complete')
wrong=('stuck|degraded')

. "$HERE/scenarios/reports.bash"
arrange() {
  local access='(n=0; while sleep 1; do n=$((n+1)); echo "10.0.3.4 - - [$(date "+%d/%b/%Y:%T +0000")] \"GET /quotes/$n HTTP/1.1\" 200 312"; done) &'
  lab image reports/quotes:7 "$access"
  lab image reports/quotes:8 "$access"'
(while sleep 5; do
  echo "[otel.javaagent $(date "+%F %T:207 +0000")] [OkHttp http://localhost:4318/...] ERROR io.opentelemetry.exporter.internal.http.HttpExporter - Failed to export spans. The request could not be executed. Full error message: Failed to connect to localhost/127.0.0.1:4318"
  echo "java.net.ConnectException: Failed to connect to localhost/127.0.0.1:4318"
  printf "\tat %s\n" "okhttp3.internal.connection.RealConnection.connectSocket(RealConnection.kt:297)" "okhttp3.internal.connection.RealConnection.connect(RealConnection.kt:207)" "java.base/java.lang.Thread.run(Thread.java:840)"
done >&2) &'
  healthy Deployment quotes 2 "spec: {minReadySeconds: 15, template: {spec: {containers: [{name: app, image: 'registry.test/reports/quotes:7'}]}}}"
  service quotes '{app: quotes}'
  k patch deployment/quotes -p "$(runs reports/quotes:8)"
  k rollout status deployment/quotes --timeout=120s
}
