# Pods tolerate a NoExecute taint for 15 seconds only, so each is removed and replaced for ever.
target=deployment/web
state=degraded
causes=(pods-removed)
facts=('keeps evicting' 'maintenance=yes:NoExecute')
alone=yes

arrange() {
  healthy Deployment web 2 "$(template '{tolerations: [{key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 15}]}')"
  kubectl taint node node-1 maintenance=yes:NoExecute
}

restore() { kubectl taint node node-1 maintenance-; }
