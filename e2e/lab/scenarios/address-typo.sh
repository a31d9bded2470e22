# A variable names a Service with one letter too many, and the ready pods log that for each call.
target=deployment/web
state=degraded
causes=(address-unknown)
facts=('stocks:80' 'STOCK_ADDR' 'no Service stocks' 'nearest name is stock\b')

arrange() {
  lab image calls/web:1 '(while sleep 1; do echo "INFO order taken"; [ -z "$FAILS" ] || echo "ERROR $FAILS: dial tcp: lookup ${STOCK_ADDR%:*}: no such host"; done) &'
  service stock '{app: stock}'
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/calls/web:1",
    env: [{name: STOCK_ADDR, value: "stocks:80"}, {name: FAILS, value: cannot reserve}]}]}')"
  sleep 10
}
