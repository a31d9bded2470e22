# The new pod has a readiness gate that no controller sets.
target=deployment/web
state=stuck
causes=(readiness-gate)
facts=('readiness gate' 'lb\.test/registered')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  change deployment/web '{readinessGates: [{conditionType: lb.test/registered}]}'
  eventually 60 shows '^true true$' get pods -o 'jsonpath={.items[*].status.containerStatuses[0].ready}'
}
