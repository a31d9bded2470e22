# Another Deployment's pods match this one's selector, and are crashing.
target=deployment/web
state=complete
causes=()
facts=('overlaps with deployment/canary' '1 of 1 available')
wrong=('crash')

arrange() {
  healthy Deployment web 1
  workload Deployment canary 1 | kubectl patch --local -f - -o yaml -p 'spec: {selector: {matchLabels: {app: web, track: canary}},
    template: {metadata: {labels: {app: web, track: canary}}, spec: {containers: [{name: app, command: ["false"]}]}}}' | k apply -f -
  pods_show 'restartCount: [1-9]'
}
