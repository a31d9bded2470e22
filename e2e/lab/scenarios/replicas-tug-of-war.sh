# A sync tool and a scaler each keep setting the replicas to their own number.
target=deployment/web
state=degraded
causes=(replicas-fight)
facts=('(syncer|scaler).* keeps? changing its replicas' 'between 1 and 2')
wrong=('crash' 'u undoes')

# The loop stands in for both, and ends with the Deployment or after ten minutes.
arrange() {
  healthy Deployment web 1
  (while ((SECONDS < 600)); do
    k patch deployment/web --field-manager=scaler --subresource=scale --type=merge -p 'spec: {replicas: 2}' || exit
    sleep 5
    k patch deployment/web --field-manager=syncer -p 'spec: {replicas: 1}' || exit
    sleep 5
  done) </dev/null >/dev/null 2>&1 &
  eventually 180 shows 'generation: 1[0-9]' get deployment/web -o yaml
}
