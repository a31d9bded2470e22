# A release renames the Service, and the Ingress still names the old one.
target=deployment/web
state=degraded
causes=(route-broken)
facts=('Ingress shop' 'Service web, which does not exist' 'web-http')

arrange() {
  healthy Deployment web 1
  service web-http '{app: web}'
  k create ingress shop --rule='shop.test/*=web:80'
}
