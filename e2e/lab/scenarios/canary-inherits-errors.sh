# A rollout is paused half-way. The new pods log the same errors as the old, now as JSON and at three times the traffic.
target=deployment/api
state=held
causes=(paused)
facts=('paused' 'resume')
wrong=('stuck|degraded' 'errors that|logs show' 'undo(es)? to')

. "$HERE/scenarios/canary.bash"
json() { echo "echo '{\"level\":\"$1\",\"msg\":\"$2\",\"id\":'\$tick'}'"; }
arrange() {
  canary 'echo "INFO order $tick was saved"; echo "WARN price lookup timed out for $tick"' \
    "for each in 1 2 3; do $(json info 'order was saved'); $(json error 'price lookup timed out'); done"
}
