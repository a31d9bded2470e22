# A Deployment has been scaled to zero.
target=deployment/web
state=complete
causes=(scaled-to-zero)
facts=('scaled to zero')
wrong=('is stuck|is degraded')

arrange() {
  healthy Deployment web 1
  k scale deployment/web --replicas=0
}
