# Nothing wrong: a variable names a Service that was never installed, and only the tracer complains of it.
target=deployment/web
state=complete
causes=()
facts=('complete')
wrong=('keep failing')

arrange() {
  lab image calls/web:1 '(while sleep 1; do echo "INFO order taken"; [ -z "$FAILS" ] || echo "ERROR $FAILS: dial tcp: lookup ${STOCK_ADDR%:*}: no such host"; done) &'
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/calls/web:1",
    env: [{name: STOCK_ADDR, value: "collector:4317"}, {name: FAILS, value: failed to export spans}]}]}')"
  sleep 10
}
