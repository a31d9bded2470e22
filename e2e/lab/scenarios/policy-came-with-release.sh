# A NetworkPolicy and a new image come together. The new pod times out, and the old one has its connection already.
target=deployment/web
state=stuck
causes=(crash)
facts=('NetworkPolicy lockdown was created' 'holds for the old revision too')
wrong=('undo(es)? to')

# The lab enforces no policy, so the image acts the part.
arrange() {
  lab image locked/web:2 'echo "FATAL cannot open the store: dial tcp 10.9.0.4:5432: i/o timeout"; exit 1'
  healthy Deployment web 1
  k apply -f - <<<'{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: lockdown}, spec: {podSelector: {}, policyTypes: [Egress]}}'
  k set image deployment/web app=registry.test/locked/web:2
  pods_show 'restartCount: [1-9]'
}
