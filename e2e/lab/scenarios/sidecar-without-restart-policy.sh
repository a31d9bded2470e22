# A proxy was put in initContainers without restartPolicy Always.
target=deployment/web
state=stuck
causes=(init-unfinished)
facts=('init container proxy' 'restartPolicy: Always')

arrange() {
  healthy Deployment web 1
  change deployment/web '{initContainers: [{name: proxy, image: "registry.test/app:v1", ports: [{containerPort: 5432}], env: [{name: PORT, value: "5432"}]}]}'
  eventually 60 shows running get pods -o 'jsonpath={.items[*].status.initContainerStatuses[*].state}'
}
