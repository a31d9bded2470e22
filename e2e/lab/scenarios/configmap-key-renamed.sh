# The new revision reads a key that its ConfigMap spells otherwise.
target=deployment/web
state=stuck
causes=(config-key-missing)
facts=('ConfigMap settings has no key LOG_LEVEL' 'log_level' 'env LEVEL')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  k create configmap settings --from-literal=log_level=info
  healthy Deployment web 1
  change deployment/web '{containers: [{name: app, env: [{name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: LOG_LEVEL}}}]}]}'
  pods_show CreateContainerConfigError
}
