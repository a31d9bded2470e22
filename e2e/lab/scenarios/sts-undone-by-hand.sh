# An OnDelete StatefulSet has been undone, and its one broken pod stays until it is deleted.
target=statefulset/db
state=stuck
causes=(image-not-found)
facts=('app:v22' 'deletes? pod db-1')
wrong=('push that tag')

arrange() {
  healthy StatefulSet db 2
  k patch statefulset/db -p 'spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}, template: {spec: {containers: [{name: app, image: "registry.test/app:v22"}]}}}'
  k wait statefulset/db --for=jsonpath='{.status.observedGeneration}'=2
  k delete pod db-1
  pods_show ImagePullBackOff
  k rollout undo statefulset/db
}
