# Nothing is wrong: the Service selects a label that a pod gets once it is elected leader.
target=statefulset/db
state=complete
wrong=('reaches no' 'may be meant' 'degraded')

arrange() {
  healthy StatefulSet db 1
  k label pod db-0 role=leader
  service db '{app: db, role: leader}'
  eventually 30 shows '10\.244' get endpointslices
}
