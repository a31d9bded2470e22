# A full quota has been raised, and the controller is still backing off from its last try.
target=deployment/web
state=progressing
causes=(quota-exceeded)
facts=('has room now' 'back-off')

arrange() {
  healthy Deployment web 1
  k create quota cap --hard=pods=1
  eventually 60 shows 'pods: 1/1' get quota
  k set image deployment/web app=registry.test/app:v2
  refused
  sleep 90 # its tries are at 82s and 164s
  k patch quota cap -p 'spec: {hard: {pods: "5"}}'
}
