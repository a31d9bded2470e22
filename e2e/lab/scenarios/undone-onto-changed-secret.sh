# A release changed a Secret and a checksum, and was undone; the old pod survives, but the next one will crash.
target=deployment/web
state=complete
causes=()
facts=('Secret login was changed' 'may not work')
wrong=('made-up' '[0-9a-f]{40}')

arrange() {
  checksum() { echo "spec: {template: {metadata: {annotations: {checksum/secret: \"$(sha256sum <<<"$1" | cut -c-64)\"}}}}"; }
  lab image login:v1 '[ "$PASSWORD" = first-made-up ] || { echo "fatal: login refused"; exit 1; }'
  k create secret generic login --from-literal=PASSWORD=first-made-up
  healthy Deployment web 1 "$(template '{containers: [{name: app, image: "registry.test/login:v1", envFrom: [{secretRef: {name: login}}]}]}')"
  k patch deployment/web -p "$(checksum first)"
  k rollout status deployment/web --timeout=120s
  sleep 2 # edits are dated in whole seconds
  k patch secret login -p 'stringData: {PASSWORD: second-made-up}'
  k patch deployment/web -p "$(checksum second)"
  pods_show 'restartCount: [2-9]'
  k rollout undo deployment/web
  k rollout status deployment/web --timeout=120s
}
