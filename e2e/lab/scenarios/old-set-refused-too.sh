# Pod Security now refuses the pods of every revision, and Recreate has removed the old ones.
target=deployment/web
state=stuck
causes=(pod-security)
facts=('restricted' 'runAsNonRoot' 'undo will likely not help')

arrange() {
  healthy Deployment web 2 'spec: {strategy: {type: Recreate}}'
  kubectl label namespace "$NS" pod-security.kubernetes.io/enforce=restricted
  k set image deployment/web app=registry.test/app:v2
  refused
}
