# A quota on BestEffort pods refuses a release that dropped its requests.
target=deployment/web
state=stuck
causes=(quota-exceeded)
facts=('no-best-effort' 'scope BestEffort')
wrong=('set maxUnavailable' 'kubectl apply')

arrange() {
  k create quota no-best-effort --hard=pods=0 --scopes=BestEffort
  healthy Deployment web 2 "$(template '{containers: [{name: app, resources: {requests: {cpu: 10m}}}]}')"
  change deployment/web '{containers: [{name: app, resources: null}]}'
  refused
}
