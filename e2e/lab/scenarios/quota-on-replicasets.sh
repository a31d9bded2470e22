# A quota on the number of ReplicaSets leaves no room for the new one.
target=deployment/web
state=stuck
causes=(quota-exceeded)
facts=('objects' 'count/replicasets')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k create quota objects --hard=count/replicasets.apps=1
  eventually 30 shows 1/1 get quota
  k set image deployment/web app=registry.test/app:v2
  eventually 60 shows ReplicaSetCreateError get deployment/web -o yaml
}
