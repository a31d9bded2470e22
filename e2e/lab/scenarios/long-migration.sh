# An init container runs a migration for 15 minutes, and logs its progress.
target=deployment/web
state=progressing
causes=(init-unfinished)
facts=('init container migrate' 'log shows progress' 'applied migration')
wrong=('is stuck' 'rolltop undo')

arrange() {
  healthy Deployment web 1
  change deployment/web '{initContainers: [{name: migrate, image: "registry.test/app:v1", command: [sh, -c, "for i in $(seq 180); do echo applied migration $i of 180; sleep 5; done"]}]}'
  eventually 60 shows running get pods -o 'jsonpath={.items[*].status.initContainerStatuses[*].state}'
  outlast 60
}
