# A finished release is later scaled past its quota; undo would not help.
target=deployment/web
state=degraded
causes=(quota-exceeded)
facts=('ResourceQuota few' 'undo will likely not help')

arrange() {
  healthy Deployment web 1
  k set image deployment/web app=registry.test/app:v2
  k rollout status deployment/web
  k create quota few --hard pods=2
  eventually 60 shows 'pods: 1/2' get quota
  k scale deployment/web --replicas 3
  refused
}
