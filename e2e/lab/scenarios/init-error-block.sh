# A release moves to a ServiceAccount that the Vault role does not list, and the agent's init container retries for ever.
# https://github.com/GoogleCloudPlatform/gke-vault-demo/issues/3 , https://github.com/hashicorp/vault-k8s/issues/477
target=deployment/billing
state=stuck
causes=(init-unfinished)
facts=('vault-agent-init' 'not authorized|403' 'billing-api')
wrong=('OOMKilled' 'crash')

. "$HERE/scenarios/reports.bash"
arrange() {
  image reports/vault:1.17 <<'SCRIPT'
trap exit TERM; now() { date -u +%FT%T.104Z; }
echo "==> Vault Agent started! Log data will stream in below:"
wait=1
while echo "$(now) [INFO]  agent.auth.handler: authenticating"; [ "$ACCOUNT" != billing ]; do
  printf '%s\n' "$(now) [ERROR] agent.auth.handler: error authenticating:" "  error=" "  | Error making API request." "  | " "  | URL: PUT http://vault.vault.svc:8200/v1/auth/kubernetes/login" "  | Code: 403. Errors:" "  | " "  | * service account name not authorized" "   backoff=${wait}s"
  sleep $wait & wait; [ $wait -gt 200 ] || wait=$((wait * 2))
done
echo "$(now) [INFO]  agent.auth.handler: authentication successful, sending token to sinks"; exit 0
SCRIPT
  k create serviceaccount billing; k create serviceaccount billing-api
  healthy Deployment billing 2 "$(template '{serviceAccountName: billing, initContainers: [{name: vault-agent-init, image: "registry.test/reports/vault:1.17",
    env: [{name: ACCOUNT, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}}]}]}')"
  change deployment/billing '{serviceAccountName: billing-api, serviceAccount: billing-api, containers: [{name: app, image: "registry.test/app:v2"}]}'
  logs_show 'backoff=32s' -l app=billing -c vault-agent-init
}
