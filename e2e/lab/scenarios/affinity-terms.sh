# Two alternative affinity terms each miss the node by one expression.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('disk Exists, or else' 'no node has the label disk' 'nodes have kubernetes.io/arch=' 'required kubernetes.io/os In linux')

arrange() {
  healthy Deployment web 1
  change deployment/web '{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}, {key: disk, operator: Exists}]},
    {matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [s390x]}]}]}}}}'
  pods_show Unschedulable
}
