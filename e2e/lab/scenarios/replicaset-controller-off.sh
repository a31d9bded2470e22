# The replicaset controller is switched off, so the new ReplicaSet gets no pod.
target=deployment/web
state=progressing
causes=(controller-silent)
alone=yes
facts=('replicaset controller' 'Lease is fresh')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  LAB_CONTROLLERS='*,-replicaset' restart controller-manager
  k set image deployment/web app=registry.test/app:v2
  eventually 60 shows app:v2 get replicasets -o wide
}

restore() { restart controller-manager; }
