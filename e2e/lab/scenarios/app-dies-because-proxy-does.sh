# The app crashes because its proxy container, the one that changed, crashes.
target=deployment/web
state=stuck
causes=(crash crash)
facts=('WHY Container sqlproxy' 'unknown flag')

arrange() {
  lab image needsdb:v1 'sleep 3; wget -q -O- http://127.0.0.1:5432/healthz || { echo "fatal: dial tcp 127.0.0.1:5432: connection refused"; exit 1; }'
  lab image sqlproxy:v2 'echo "Error: unknown flag: -instances"; echo "Usage: cloud-sql-proxy INSTANCE [flags]"; echo "  --exit-zero-on-sigterm  Exit with 0 instead of an error"; exit 2'
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/needsdb:v1"}, {name: sqlproxy, image: "registry.test/app:v1", env: [{name: PORT, value: "5432"}]}]}')"
  k set image deployment/web sqlproxy=registry.test/sqlproxy:v2
  pods_show 'restartCount: [2-9]'
}
