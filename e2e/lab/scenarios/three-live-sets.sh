# Revision 2 stopped half way with one good pod, and revision 3 is bad, so three ReplicaSets are live.
target=deployment/web
state=stuck
causes=(image-not-found)
facts=('app:v33' 'to revision 2' 'never finished rolling out: revision 1 still has')

arrange() {
  healthy Deployment web 3 'spec: {strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}}'
  change deployment/web '{containers: [{name: app, image: "registry.test/app:v2", ports: [{containerPort: 8080, hostPort: 18098}]}]}'
  eventually 60 shows 'v1 2 .*v2 3|v2 3 .*v1 2' get replicasets -o 'jsonpath={range .items[*]}{..image} {.spec.replicas} {end}'
  change deployment/web '{containers: [{name: app, image: "registry.test/app:v33", ports: null}]}'
  pods_show ImagePullBackOff
}
