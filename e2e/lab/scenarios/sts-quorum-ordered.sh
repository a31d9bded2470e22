# The first pod of an OrderedReady StatefulSet waits for peers that are not made until it is ready.
target=statefulset/db
state=progressing
causes=(not-ready)
facts=('OrderedReady makes no further pod until db-0' 'waiting for peers')

arrange() {
  lab image quorum:v1 'echo "waiting for peers db-1, db-2 to form a quorum"; exec sleep 1d'
  workload StatefulSet db 3 | sed s/app:v1/quorum:v1/ | k apply -f -
  events_show Unhealthy
}
