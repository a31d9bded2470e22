# The new revision must spread over zones, and no node is in one.
target=deployment/web
state=stuck
causes=(unschedulable)
facts=('spread' 'topology\.kubernetes\.io/zone')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,
    whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]}'
  pods_show Unschedulable
}
