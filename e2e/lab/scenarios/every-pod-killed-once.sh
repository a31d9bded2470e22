# Each new pod serves for a while and then runs out of memory, once so far.
target=deployment/web
state=degraded
causes=(all-restarted)
facts=('OOMKilled' 'every new pod' '32Mi')
wrong=('ImagePullBackOff')

arrange() {
  lab image hungry-once:v2 '[ -e /state/ran ] || { touch /state/ran; sleep 20; exec tail /dev/zero; }'
  healthy Deployment web 2
  change deployment/web '{volumes: [{name: state, emptyDir: {}}], containers: [{name: app, image: "registry.test/hungry-once:v2",
    readinessProbe: null, resources: {limits: {memory: 32Mi}}, volumeMounts: [{name: state, mountPath: /state}]}]}'
  eventually 120 shows '^1 1$' get pods -o 'jsonpath={.items[*].status.containerStatuses[0].restartCount}'
}
