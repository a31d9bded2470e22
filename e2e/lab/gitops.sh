# Argo CD and Flux, and the repositories that they deploy from. All listen on the lab's own loopback.

ARGO_CD_SERVICES="redis argocd-repo-server argocd-application-controller argocd-server"
FLUX_SERVICES="source-controller kustomize-controller helm-controller"

prepare_repositories() {
  mkdir -p "$RUN/repositories/git" "$RUN/repositories/charts"
  go build -C "$HERE" -o "$RUN/serve-repositories" ./repositories
}

start_argo_cd() {
  ! alive argocd-server || return 0
  conda_packages redis redis-server
  build_controller argocd github.com/argoproj/argo-cd/v3@v3.1.16 cmd 'manifests/crds/*-crd.yaml'
  install_resources argocd argocd
  kubectl apply -f "$HERE/argo-cd.yaml" >/dev/null
  start repositories $ARGO_CD_SERVICES
  wait_for 120 "Argo CD" argocd app list
}

start_flux() {
  ! alive helm-controller || return 0
  local part
  for part in source-controller@v1.9.0 kustomize-controller@v1.9.6 helm-controller@v1.4.5; do
    build_controller "${part%@*}" "github.com/fluxcd/$part" '' 'config/crd/bases/*.yaml'
    install_resources "${part%@*}" flux-system
  done
  start repositories $FLUX_SERVICES
}

# Argo CD's own command, which has to run where its server can be reached.
argocd() { inside env ARGOCD_OPTS='--server 127.0.0.1:8402 --plaintext' HOME="$RUN" "$TOOLS/bin/argocd" "$@"; }

run_gitops_service() {
  local argo=(--redis 127.0.0.1:6379 --logformat text) cluster=(--kubeconfig "$KUBECONFIG" -n argocd --repo-server 127.0.0.1:8081)
  local flux=(--metrics-addr 0 --health-addr 0 --requeue-dependency 5s --log-encoding console)
  # Argo CD looks at Git every 10 seconds, and owns to an error there as soon. Each takes 3 minutes by default.
  export ARGOCD_BINARY_NAME=$1 ARGOCD_RECONCILIATION_TIMEOUT=10s ARGOCD_RECONCILIATION_JITTER=0s ARGOCD_REPO_ERROR_GRACE_PERIOD_SECONDS=10
  export ARGOCD_FAKE_IN_CLUSTER=true ARGOCD_GPG_ENABLED=false ARGOCD_APPLICATION_NAMESPACES='*'
  export TMPDIR=$RUN/$1 HOME=$RUN/$1 PATH=$TOOLS/helm3/bin:$PATH
  mkdir -p "$TMPDIR"
  case $1 in
    repositories) exec "$RUN/serve-repositories" 127.0.0.1:8400 "$RUN/repositories" ;;
    redis) exec "$TOOLS/redis/bin/redis-server" --bind 127.0.0.1 --save '' ;;
    argocd-repo-server) exec "$TOOLS/bin/argocd" "${argo[@]}" --address 127.0.0.1 ;;
    argocd-application-controller) exec "$TOOLS/bin/argocd" "${argo[@]}" "${cluster[@]}" ;;
    argocd-server) exec "$TOOLS/bin/argocd" "${argo[@]}" "${cluster[@]}" --address 127.0.0.1 --port 8402 --insecure --disable-auth ;;
    source-controller) exec "$1" "${flux[@]}" --storage-path "$TMPDIR" --storage-addr 127.0.0.1:8401 --storage-adv-addr 127.0.0.1:8401 ;;
    *) exec "$1" "${flux[@]}" --concurrent 8 ;;
  esac
}
