# The deployment controller goes away in mid-rollout, with every change already observed.
target=deployment/web
state=stuck
causes=(controller-idle)
alone=yes
facts=('does not go on' '1 of 2')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 2
  lab image gated:v2 'until [ -e /tmp/go ]; do sleep 1; done'
  k set image deployment/web app=registry.test/gated:v2
  eventually 60 shows '0/1 +Running' get pods
  LAB_CONTROLLERS='*,-deployment' restart controller-manager
  k exec "$(k get pods | awk '$2 == "0/1" {print $1}')" -- touch /tmp/go
}

restore() { restart controller-manager; }
