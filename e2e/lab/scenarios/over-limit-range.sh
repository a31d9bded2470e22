# The new memory limit is above the namespace's LimitRange.
target=deployment/web
state=stuck
causes=(limit-range)
facts=('LimitRange' 'ceiling' '64Mi' '256Mi')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k apply -f - <<<'{apiVersion: v1, kind: LimitRange, metadata: {name: ceiling}, spec: {limits: [{type: Container, max: {memory: 64Mi}}]}}'
  k set resources deployment/web --limits=memory=256Mi
  refused
}
