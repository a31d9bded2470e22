# A memory limit of 1Mi (meant as 1Gi) is too small for the pod's sandbox.
target=statefulset/db
state=stuck
causes=(out-of-memory)
facts=('1Mi, is too low' 'raise')
wrong=('network plugin')

arrange() {
  healthy StatefulSet db 2
  change statefulset/db '{containers: [{name: app, resources: {limits: {memory: 1Mi}}}]}'
  events_show OOM-killed
}
