# New pods crash on one node, whose disk is broken, and run well on the other.
target=deployment/web
state=stuck
causes=(crash)
nodes=(hazel-1 hazel-2)
facts=('only the pods on node hazel-2' 'input/output error')
wrong=('rolltop undo')

arrange() {
  lab image cache:v2 'if [ $NODE = hazel-2 ]; then echo "fatal: /cache: input/output error" >&2; exit 1; fi'
  add_nodes
  healthy Deployment web 4 'spec: {strategy: {type: Recreate}, template: {spec: {
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
      labelSelector: {matchLabels: {app: web}}}],
    containers: [{name: app, env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}}}'
  k set image deployment/web app=registry.test/cache:v2
  pods_show 'restartCount: 2'
}
