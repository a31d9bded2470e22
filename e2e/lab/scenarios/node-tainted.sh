# The only node has been tainted since the last release.
target=deployment/web
state=stuck
causes=(unschedulable)
alone=yes
facts=('dedicated=batch' 'taint')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  kubectl taint node node-1 dedicated=batch:NoSchedule
  k set image deployment/web app=registry.test/app:v2
  pods_show Unschedulable
}

restore() { kubectl taint node node-1 dedicated- || true; }
