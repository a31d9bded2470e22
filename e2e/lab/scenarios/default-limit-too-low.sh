# A LimitRange's default limit is below the new request, which makes an invalid pod.
target=deployment/web
state=stuck
causes=(create-refused)
facts=('less than or equal to memory limit' 'LimitRange defaults')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k apply -f - <<<'{apiVersion: v1, kind: LimitRange, metadata: {name: defaults}, spec: {limits: [{type: Container, default: {memory: 32Mi}}]}}'
  k set resources deployment/web --requests=memory=64Mi
  refused
}
