# A rollout is paused half-way. The new pods log errors while they warm up, then debug lines, 404s and the word "error".
target=deployment/api
state=held
causes=(paused)
facts=('paused' 'resume')
wrong=('stuck|degraded' 'errors that|logs show' 'undo(es)? to')

. "$HERE/scenarios/canary.bash"
arrange() {
  canary 'echo "GET /cart/$tick 200 3ms"' '[ $tick -gt 25 ] || echo "ERROR cache is not warm yet"
    echo "GET /cart/$tick 200 3ms"; echo "GET /error/$tick.php 404 1ms"
    echo "DEBUG optional lookup failed: no such key"; echo "INFO error budget is at 99%, 0 errors"'
}
