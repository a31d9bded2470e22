# A pod wants a ResourceClaimTemplate that does not exist, so the scheduler passes over it in silence.
target=deployment/web
state=stuck
causes=(device-claim-missing)
since=1.34
facts=('one-gpu. not found' 'undo')
wrong=('not to blame|far behind')

arrange() {
  healthy Deployment web 1
  change deployment/web '{resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]}'
  events_show one-gpu
}
