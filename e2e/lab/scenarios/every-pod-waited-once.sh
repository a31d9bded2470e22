# Each new pod gave up once on a database that was not there yet, and has run well since.
target=deployment/web
state=complete
causes=()
facts=('complete')
wrong=('is stuck|is degraded' 'every new pod')

arrange() {
  lab image early:v2 '[ -e /state/ran ] || { touch /state/ran; sleep 5; echo "FATAL: the database is not up"; exit 1; }'
  healthy Deployment web 2
  change deployment/web '{volumes: [{name: state, emptyDir: {}}],
    containers: [{name: app, image: "registry.test/early:v2", volumeMounts: [{name: state, mountPath: /state}]}]}'
  k rollout status deployment/web --timeout=120s
}
