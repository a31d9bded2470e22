# The release's init container moves the schema forward and then the program crashes; the old image cannot start on that schema, so going back fails too.
# https://github.com/airflow-helm/charts/issues/461 , https://github.com/curie-eng/curie/issues/2296
target=deployment/flows
state=stuck
causes=(crash)
facts=('ImportError|cannot import' 'migrat|schema|Running upgrade')
wrong=('undo(es)? to')

. "$HERE/scenarios/reports.bash"
arrange() {
  image reports/schema:16 <<'SCRIPT'
mkdir -p /www/cgi-bin; echo 4be1c07a92d3 >/www/version
printf '#!/bin/sh\necho $QUERY_STRING >/www/version; echo\n' >/www/cgi-bin/set; chmod +x /www/cgi-bin/set
SCRIPT
  local start='if [ "$ROLE" = migrate ]; then
  echo "INFO  [alembic.runtime.migration] Context impl PostgresqlImpl."; echo "INFO  [alembic.runtime.migration] Will assume transactional DDL."
  at=$(wget -qO- http://postgres:8080/version)'
  lab image reports/flows:2.1 "$start"'
  [ $at = 4be1c07a92d3 ] && exit 0
  echo "ERROR [alembic.util.messaging] Can'"'"'t locate revision identified by '"'\$at'"'"; exit 255
fi'
  lab image reports/flows:2.2 "$start"'
  [ $at = 4be1c07a92d3 ] && echo "INFO  [alembic.runtime.migration] Running upgrade 4be1c07a92d3 -> 9f30d5e6ab18, key task runs by run id"
  wget -qO- "http://postgres:8080/cgi-bin/set?9f30d5e6ab18"; exit 0
fi
printf "%s\n" "Traceback (most recent call last):" "  File \"/app/flows/worker.py\", line 12, in <module>" "    from celery.bin import worker as run" "ImportError: cannot import name '"'worker' from 'celery.bin'"' (/usr/local/lib/python3.11/site-packages/celery/bin/__init__.py)" >&2; exit 1'
  healthy StatefulSet postgres 1 "$(runs reports/schema:16)"
  service postgres '{app: postgres}' '[{port: 5432, targetPort: 8080}]'
  healthy Deployment flows 1 "spec: {strategy: {type: Recreate}, template: {spec: {$(alias_of postgres),
    initContainers: [{name: db-upgrade, image: 'registry.test/reports/flows:2.1', env: [{name: ROLE, value: migrate}]}], containers: [{name: app, image: 'registry.test/reports/flows:2.1'}]}}}"
  k set image deployment/flows db-upgrade=registry.test/reports/flows:2.2 app=registry.test/reports/flows:2.2
  pods_show 'restartCount: [2-9]'
}
