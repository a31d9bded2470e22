# A StatefulSet's ConfigMap and image changed together; the ConfigMap is at fault, so undo will not help.
target=statefulset/db
state=stuck
causes=(crash)
facts=('ConfigMap settings, which it reads, was edited' 'bad directive' 'undo does not restore')

arrange() {
  lab image scfg:v1 'grep -q "^port" /conf/db.conf || { echo "fatal: bad directive in /conf/db.conf"; exit 1; }'
  lab image scfg:v2 'grep -q "^port" /conf/db.conf || { echo "fatal: bad directive in /conf/db.conf"; exit 1; }'
  k create configmap settings --from-literal db.conf='port 1'
  healthy StatefulSet db 2 "$(template '{volumes: [{name: c, configMap: {name: settings}}], containers: [{name: app, image: "registry.test/scfg:v1", volumeMounts: [{name: c, mountPath: /conf}]}]}')"
  sleep 2 # edits are dated in whole seconds
  k patch configmap settings -p '{"data":{"db.conf":"prot 1"}}'
  k set image statefulset/db app=registry.test/scfg:v2
  pods_show 'restartCount: [2-9]'
}
