# Another workload's anti-affinity rules out a label that the new revision has gained.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('anti-affinity' 'pod db-0')
wrong=('deadlock')

arrange() {
  healthy StatefulSet db 1 "$(template '{affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
    [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {tier: batch}}}]}}}')"
  healthy Deployment web 1
  k patch deployment/web -p 'spec: {template: {metadata: {labels: {tier: batch}}}}'
  pods_show Unschedulable
}
