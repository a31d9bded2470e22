# A pod is deleted while the replication controller is off, so the status counts a pod that is gone.
target=replicationcontroller/jobs
state=stuck
causes=(status-mismatch)
alone=yes
facts=('reports 2, but rolltop sees 1' 'Lease|alive')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  k apply -f - <<YAML
{apiVersion: v1, kind: ReplicationController, metadata: {name: jobs}, spec: {replicas: 2, template: {metadata: {labels: {app: jobs}},
  spec: {terminationGracePeriodSeconds: 2, containers: [{name: app, image: "registry.test/app:v1"}]}}}}
YAML
  k wait rc/jobs --for=jsonpath='{.status.readyReplicas}'=2 --timeout=120s
  LAB_CONTROLLERS='*,-replicationcontroller' restart controller-manager
  k delete "$(k get pods -o name | tail -n 1)"
}

restore() { restart controller-manager; }
