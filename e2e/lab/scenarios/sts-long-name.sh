# A StatefulSet's name is so long that its revision label is invalid.
target=statefulset/payments-ledger-postgresql-primary-eu-west-1-production
state=stuck
causes=(create-refused)
facts=('name is too long' 'at most 52')

arrange() {
  workload StatefulSet "${target#*/}" 1 | k apply -f -
  events_show FailedCreate
}
