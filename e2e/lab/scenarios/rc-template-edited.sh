# A ReplicationController's image was changed; its pods are never replaced.
target=replicationcontroller/jobs
state=held
causes=(on-delete)
facts=('0 of 2 updated' 'only when someone deletes')
wrong=('2 of 2 updated')

arrange() {
  k apply -f - <<<'{apiVersion: v1, kind: ReplicationController, metadata: {name: jobs}, spec: {replicas: 2, selector: {app: jobs}, template: {metadata: {labels: {app: jobs}}, spec: {terminationGracePeriodSeconds: 2, containers: [{name: app, image: "registry.test/app:v1"}]}}}}'
  k wait rc/jobs --for=jsonpath='{.status.readyReplicas}'=2 --timeout=90s
  k set image rc/jobs app=registry.test/app:v2
}
