# Two bad releases under Recreate, and an undo from the second to the first; only revision 1 ever worked.
target=deployment/web
state=stuck
causes=(image-not-found)
facts=('app:v22' 'to revision 1')

arrange() {
  healthy Deployment web 1 'spec: {strategy: {type: Recreate}}'
  for tag in v22 v33; do
    k set image deployment/web app=registry.test/app:$tag
    pods_show "pulling image.*$tag"
  done
  k rollout undo deployment/web
  pods_show 'pulling image.*v22'
}
