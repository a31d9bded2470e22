# A rollout is paused half-way. The new pods are ready, but their access logs show 500 for one path of two.
target=deployment/api
state=stuck
causes=(new-errors paused)
facts=('5xx' '\b(49|50|51)%' '/checkout' 'undo(es)? to revision 1')
wrong=('resumes|rollout resume|resume the' 'crash')

. "$HERE/scenarios/canary.bash"
access() { echo "echo \"10.0.0.7 - - [\$(date +%d/%b/%Y:%T) +0000] \\\"GET $1/\$tick HTTP/1.1\\\" $2 512\""; }
arrange() { canary "$(access /cart 200); $(access /checkout 200)" "$(access /cart 200); $(access /checkout 500)"; }
