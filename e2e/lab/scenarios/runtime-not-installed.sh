# The new revision's RuntimeClass has a handler that the node lacks.
target=deployment/web
state=stuck
causes=(sandbox-failed)
facts=('sandbox' 'runsc')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  kubectl apply -f - <<<"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: $NS}, handler: runsc}"
  change deployment/web "{runtimeClassName: $NS}"
  events_show FailedCreatePodSandBox
}

restore() { kubectl delete runtimeclass "$NS" --ignore-not-found; }
