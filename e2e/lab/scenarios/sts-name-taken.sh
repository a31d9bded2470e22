# A pod that belongs to nothing has the name that a StatefulSet's next pod needs.
target=statefulset/db
state=stuck
causes=(controller-idle)
facts=('pod db-1' 'already exists')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy StatefulSet db 1
  k run db-1 --image=registry.test/app:v1
  k scale statefulset/db --replicas=2
}
