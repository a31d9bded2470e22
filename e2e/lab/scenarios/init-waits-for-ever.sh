# A new init container waits for a database that never comes.
target=deployment/web
state=stuck
causes=(init-unfinished)
facts=('init container wait-for-db' 'waiting for db-0:5432')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{initContainers: [{name: wait-for-db, image: "registry.test/app:v1",
    command: [sh, -c, "while :; do echo waiting for db-0:5432; sleep 2; done"]}]}'
  eventually 60 shows running get pods -o 'jsonpath={.items[*].status.initContainerStatuses[*].state}'
}
