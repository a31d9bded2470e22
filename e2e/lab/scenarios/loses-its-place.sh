# After a good release, a pod of higher priority preempts the workload's only pod for its host port.
target=deployment/web
state=degraded
causes=(unschedulable)
facts=('was preempted' 'higher priority' 'not to blame')
wrong=('deadlock' 'rolltop undo')

arrange() {
  local port='ports: [{containerPort: 8080, hostPort: 19177}]'
  healthy Deployment web 1 "spec: {strategy: {type: Recreate}, template: {spec: {containers: [{name: app, $port}]}}}"
  k set image deployment/web app=registry.test/app:v2
  k rollout status deployment/web --timeout=120s
  kubectl apply -f - <<<"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: $NS}, value: 1000}"
  k apply -f - <<<"{apiVersion: v1, kind: Pod, metadata: {name: urgent}, spec: {priorityClassName: $NS,
    terminationGracePeriodSeconds: 2, containers: [{name: app, image: 'registry.test/app:v1', $port}]}}"
  events_show Preempted
}

restore() { kubectl delete priorityclass "$NS" --ignore-not-found; }
