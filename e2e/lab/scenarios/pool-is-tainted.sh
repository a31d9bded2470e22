# The only node in the wanted pool is tainted; it is a Node object with no kubelet.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('selects 1 node' 'dedicated=ml')
wrong=('label a node')
alone=yes

arrange() {
  healthy Deployment web 1
  kubectl create -f - <<<'{apiVersion: v1, kind: Node, metadata: {name: blue-1, labels: {pool: blue}},
    spec: {taints: [{key: dedicated, value: ml, effect: NoSchedule}]}}'
  change deployment/web '{nodeSelector: {pool: blue}}'
  pods_show Unschedulable
}

restore() { kubectl delete node blue-1; }
