# The new pod must run beside a pod that does not exist.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('affinity' 'app=cache')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
    [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}}'
  pods_show Unschedulable
}
