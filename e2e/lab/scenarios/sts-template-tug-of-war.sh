# An injector keeps adding a variable to a StatefulSet, and a sync tool keeps setting it back.
target=statefulset/db
state=stuck
causes=(template-fight)
facts=('injector and syncer keep changing' 'env MODE')
wrong=('crash')

# The loop stands in for both, and ends with the StatefulSet or after ten minutes.
arrange() {
  writes() { k patch statefulset/db --field-manager="$1" -p "$(template "{containers: [{name: app, env: [$2]}]}")"; }
  healthy StatefulSet db 1
  (while ((SECONDS < 600)); do
    writes injector '{name: MODE, value: traced}, {name: AGENT, value: "on"}' || exit
    sleep 3
    writes syncer '{name: MODE, value: plain}, {name: OWNER, value: git}' || exit
    sleep 3
  done) </dev/null >/dev/null 2>&1 &
  eventually 180 shows 'generation: 1[2-9]' get statefulset/db -o yaml
}
