# Nothing is wrong: on a first install the server exits a few times until its database has started, and then comes up by itself.
target=deployment/pipeline
state=progressing
causes=(dependency-starting crash)
facts=('connection refused' 'postgres')
wrong=('\b(is )?stuck\b|will not finish|degraded' 'OOMKilled' 'ImagePullBackOff')

# The database takes ten minutes, and the server really connects to it, by pod IP.
arrange() {
  lab image shop/postgres:13 'echo "running bootstrap script ..."; sleep 600; PORT=5432'
  lab image shop/pipeline:2.1 "$(cat <<'SCRIPT'
echo "$(date -u +%FT%TZ) INFO starting server, version 2.1"
nc -w 2 $DB_ADDRESS 5432 </dev/null 2>/dev/null || { echo "cannot open database postgres: dial tcp $DB_ADDRESS:5432: connect: connection refused" >&2; exit 1; }
SCRIPT
)"
  workload StatefulSet postgres 1 | sed 's,app:v1,shop/postgres:13,; s/8080/5432/; s/readinessProbe: {/startupProbe: {failureThreshold: 400, /' | k apply -f -
  k apply -f - <<<'{apiVersion: v1, kind: Service, metadata: {name: postgres}, spec: {selector: {app: postgres}, ports: [{port: 5432}]}}'
  eventually 60 shows '^10' get pod postgres-0 -o 'jsonpath={.status.podIP}'
  workload Deployment pipeline 1 | kubectl patch --local -f - -o yaml -p "spec: {template: {spec: {containers: [{name: app, image: 'registry.test/shop/pipeline:2.1',
    env: [{name: POSTGRES_HOST, value: postgres}, {name: DB_ADDRESS, value: '$(k get pod postgres-0 -o 'jsonpath={.status.podIP}')'}]}]}}}" | k apply -f -
  pods_show 'restartCount: [2-9]'
}
