# A key that both revisions need was removed, and a Recreate release then took all pods down.
target=deployment/web
state=stuck
causes=(config-key-missing)
facts=('creds has no key DB_PASS' 'undo would get stuck too')

arrange() {
  k create secret generic creds --from-literal DB_PASS=b
  healthy Deployment web 1 'spec: {strategy: {type: Recreate}, template: {spec: {containers: [{name: app, env: [{name: P, valueFrom: {secretKeyRef: {name: creds, key: DB_PASS}}}]}]}}}'
  k patch secret creds -p '{"data":{"DB_PASS":null,"DB_PASSWORD":"Yg=="}}'
  k set image deployment/web app=registry.test/app:v2
  pods_show CreateContainerConfigError
}
