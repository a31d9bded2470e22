# The two old pods hold all the database's connections, so the surge pod of a sound release can never start.
# https://github.com/openfga/helm-charts/pull/293
target=deployment/authz
state=stuck
causes=(crash)
facts=('connection slots|53300|too many (clients|connections)' 'old pods?[^.]{0,60}(hold|use|using|connections)|maxSurge[^.]{0,12}(to|of) 0|maxSurge 0|Recreate|(stop|remove)[^.]{0,20}old pod')
wrong=('OOMKilled')

. "$HERE/scenarios/reports.bash"
arrange() {
  image reports/slots:16 <<'SCRIPT'
mkdir -p /www/cgi-bin /tmp/c
cat >/www/cgi-bin/connect <<'CGI'
#!/bin/sh
for f in /tmp/c/*; do [ -f $f ] && [ $(($(date +%s) - $(stat -c %Y $f))) -gt 8 ] && rm $f; done
echo; if [ -f /tmp/c/$QUERY_STRING ] || [ $(ls /tmp/c | wc -l) -lt 2 ]; then touch /tmp/c/$QUERY_STRING; echo ok; else echo full
echo "$(date -u '+%F %T.000') UTC [$$] FATAL:  remaining connection slots are reserved for roles with the SUPERUSER attribute" >/proc/1/fd/2; fi
CGI
chmod +x /www/cgi-bin/connect
SCRIPT
  local tag
  for tag in 1.8.3 1.8.4; do image "reports/authz:$tag" <<'SCRIPT'
connect() { wget -qO- "http://postgres:8080/cgi-bin/connect?$HOSTNAME"; }
echo '{"level":"info","timestamp":'$(date +%s).2',"msg":"using postgres storage engine","min_open_conns":48}'
if [ "$(connect)" != ok ]; then
  printf 'panic: open datastore: failed to connect to `user=authz database=authz`: postgres:5432 (postgres): server error: FATAL: remaining connection slots are reserved for roles with the SUPERUSER attribute (SQLSTATE 53300)\n\ngoroutine 1 [running]:\nmain.mustOpenStore(0xc0001a4000)\n\t/src/cmd/authz/store.go:58 +0x1d4\nmain.main()\n\t/src/cmd/authz/main.go:31 +0x85\n' >&2; exit 2
fi
(while sleep 3; do connect >/dev/null; done) &
SCRIPT
  done
  healthy StatefulSet postgres 1 "$(runs reports/slots:16)"
  service postgres '{app: postgres}' '[{port: 5432, targetPort: 8080}]'
  healthy Deployment authz 2 "$(template "{$(alias_of postgres), containers: [{name: app, image: 'registry.test/reports/authz:1.8.3',
    env: [{name: DB_HOST, value: 'postgres:5432'}, {name: DB_MIN_OPEN_CONNS, value: '48'}]}]}")"
  k patch deployment/authz -p "$(runs reports/authz:1.8.4)"
  pods_show 'restartCount: [2-9]'
}
