# Nothing is wrong with this workload: its Ingress reaches it, and has a broken path to another.
target=deployment/web
state=complete
wrong=('sends traffic' 'degraded')

arrange() {
  healthy Deployment web 1
  service web '{app: web}'
  k create ingress web --rule='shop.test/*=web:80' --rule='shop.test/search*=search:80'
}
