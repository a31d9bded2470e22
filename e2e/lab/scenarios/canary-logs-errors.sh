# A rollout is paused half-way. The new pods are ready, but each logs an error that the old pods do not.
target=deployment/api
state=stuck
causes=(new-errors paused)
facts=('errors that the old' 'column .{0,3}tax_rate' 'undo(es)? to revision 1')
wrong=('resumes|rollout resume|resume the' 'crash')

. "$HERE/scenarios/canary.bash"
arrange() {
  canary 'echo "level=info msg=\"order saved\" id=$tick"' \
    'echo "level=error msg=\"cannot save order\" id=$tick err=\"column tax_rate does not exist\""'
}
