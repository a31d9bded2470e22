# A StatefulSet's pod sleeps for 500s in preStop, within a grace period of an hour.
target=statefulset/db
state=progressing
causes=(slow-shutdown)
facts=('preStop' 'sleep 500')

arrange() {
  healthy StatefulSet db 1 "$(template '{terminationGracePeriodSeconds: 3600, containers: [{name: app, lifecycle: {preStop: {exec: {command: [sleep, "500"]}}}}]}')"
  change statefulset/db '{terminationGracePeriodSeconds: 2, containers: [{name: app, image: "registry.test/app:v2"}]}'
  pods_show deletionTimestamp
  sleep 50 # past the grace of a hook that names no time
}

restore() { k exec db-0 -- killall sleep || true; }
