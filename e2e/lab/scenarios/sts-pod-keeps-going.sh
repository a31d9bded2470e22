# Something deletes one pod of a StatefulSet again and again, and leaves the other alone.
target=statefulset/db
state=degraded
causes=(pods-removed)
facts=('keeps evicting or deleting')

arrange() {
  healthy StatefulSet db 2
  while k delete pod db-1 --ignore-not-found && k get statefulset/db; do sleep 6; done &>/dev/null &
}
