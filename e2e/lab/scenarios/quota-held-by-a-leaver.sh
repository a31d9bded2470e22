# A pod quota is held by an old pod whose shutdown takes an hour.
target=deployment/web
state=stuck
causes=(quota-exceeded)
facts=('ResourceQuota cap' 'still counts: it is terminating')

arrange() {
  k create quota cap --hard=pods=2
  healthy Deployment web 2 'spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}},
    template: {spec: {terminationGracePeriodSeconds: 3600, containers: [{name: app, lifecycle: {preStop: {exec: {command: [sleep, "3000"]}}}}]}}}'
  k set image deployment/web app=registry.test/app:v2
  refused
}

restore() { k delete deployment/web; for pod in $(k get pods -o name); do k exec "$pod" -- kill 1 || true; done; }
