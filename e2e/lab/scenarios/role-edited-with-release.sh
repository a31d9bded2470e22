# The release takes a right from the pods' Role, and the new pod ends when the API server refuses it.
target=deployment/web
state=stuck
causes=(crash)
facts=('Role reader was edited' 'rights of ServiceAccount default have changed')

arrange() {
  lab image rights/web:2 'echo "FATAL configmaps is forbidden: User \"system:serviceaccount:shop:default\" cannot list resource"; exit 1'
  k create role reader --verb=list,get --resource=configmaps
  k create rolebinding reader --role=reader --serviceaccount="$NS:default"
  healthy Deployment web 1
  sleep 2
  k patch role/reader --type=json -p '[{op: replace, path: /rules/0/verbs, value: [get]}]'
  k set image deployment/web app=registry.test/rights/web:2
  pods_show 'restartCount: [1-9]'
}
