# Config was labelled, applied again unchanged, given a key that nothing reads, and refreshed in a volume; no pod is behind.
target=deployment/web
state=complete
causes=()
facts=('complete')
wrong=('ConfigMap|Secret' 'at a restart')

arrange() {
  local settings='{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {WORKERS: "4"}}'
  k apply --server-side -f - <<<"$settings"
  k create secret generic login --from-literal=password=first-made-up
  k create secret generic tls --from-literal=tls.crt=first-made-up --field-manager=cert-manager
  k create configmap rules --from-literal=rules.yaml=one
  healthy Deployment web 2 "$(template '{volumes: [{name: tls, secret: {secretName: tls}}, {name: rules, configMap: {name: rules}}],
    containers: [{name: app, envFrom: [{configMapRef: {name: settings}}],
      env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}],
      volumeMounts: [{name: tls, mountPath: /tls}, {name: rules, mountPath: /rules}]}]}')"
  sleep 2 # edits are dated in whole seconds
  k apply --server-side -f - <<<"$settings"
  k label configmap settings team=shop
  k annotate secret login reviewed=yes
  k patch secret login -p 'stringData: {other: second-made-up}'
  k patch secret tls --field-manager=cert-manager -p 'stringData: {tls.crt: second-made-up}'
  k patch configmap rules -p 'data: {rules.yaml: two}'
}
