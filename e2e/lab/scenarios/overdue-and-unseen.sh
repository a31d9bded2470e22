# The progress deadline has passed, and the user may not see the pods.
target=deployment/web
state=stuck
causes=(deadline-exceeded)
user=viewer
facts=('progress deadline' 'pods are unseen')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  k create role workloads --verb=get,list,watch --resource=deployments,replicasets
  k create rolebinding workloads --role=workloads --user=viewer
  healthy Deployment web 1
  k patch deployment/web -p 'spec: {progressDeadlineSeconds: 5}'
  k set image deployment/web app=registry.test/app:v22
  eventually 60 shows ProgressDeadlineExceeded get deployment/web -o yaml
}
