# A finalizer keeps a Deployment that is being deleted, and it gets a new image that will never roll out.
target=deployment/web
state=stuck
causes=(being-deleted)
facts=('in deletion' 'example.com/hold')

arrange() {
  healthy Deployment web 1 'metadata: {finalizers: [example.com/hold]}'
  k delete deployment/web --wait=false
  k set image deployment/web app=registry.test/app:v2
}

restore() { k patch deployment/web --type=merge -p '{"metadata": {"finalizers": null}}'; }
