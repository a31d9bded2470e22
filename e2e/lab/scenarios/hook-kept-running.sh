# A hook has done its work, but the proxy beside it keeps its pod running.
target=deployment/web
state=degraded
causes=(job-failed)
facts=('web-checks' 'container mesh-proxy keeps its pod running' 'restartPolicy: Always')

arrange() {
  healthy Deployment web 1
  k create -f - <<<'{apiVersion: batch/v1, kind: Job, metadata: {name: web-checks, annotations: {helm.sh/hook: post-upgrade}},
    spec: {template: {spec: {restartPolicy: Never, terminationGracePeriodSeconds: 1, containers: [
      {name: checks, image: "registry.test/app:v1", command: [echo, passed]}, {name: mesh-proxy, image: "registry.test/app:v2"}]}}}}'
  pods_show 'reason: Completed'
}
