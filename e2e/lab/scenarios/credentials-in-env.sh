# The crashing revision changes a password and a token that are written into its template.
target=deployment/web
state=stuck
causes=(crash)
facts=('DB_PASSWORD' 'masked')
wrong=('opensesame')

arrange() {
  lab image login:v2 'echo "FATAL: cannot connect to postgres://shop:$DB_PASSWORD@db/shop"; exit 1'
  healthy Deployment web 1 "$(template '{containers: [{name: app, env: [{name: DB_PASSWORD, value: opensesame1}]}]}')"
  change deployment/web '{containers: [{name: app, image: "registry.test/login:v2", env: [{name: DB_PASSWORD, value: opensesame2}],
    livenessProbe: {exec: {command: ["true", --api-token, opensesame3]}}}]}'
  pods_show CrashLoopBackOff
}
