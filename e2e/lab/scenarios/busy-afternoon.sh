# Someone deploys and undoes a few times in a row, and scales during a rollout and after it.
target=deployment/web
state=complete
causes=()
facts=('complete')
wrong=('keeps? changing')

arrange() {
  healthy Deployment web 1
  for tag in v2 v3 v4; do
    k set image deployment/web app=registry.test/app:$tag
    sleep 1
    k rollout undo deployment/web
    sleep 1
  done
  k set image deployment/web app=registry.test/app:v2
  k scale deployment/web --replicas=2
  k rollout status deployment/web --timeout=120s
  for replicas in 1 2 1; do k scale deployment/web --replicas=$replicas; sleep 1; done
  k rollout status deployment/web --timeout=120s
}
