# Starts and stops the programs that make up the cluster.

SERVICES="etcd apiserver relay containerd registry private-registry controller-manager scheduler kubelet"
SERVICES+=" metrics-server provisioner kube-proxy coredns dbus logind $CANARY_CONTROLLERS"
SERVICES+=" repositories $ARGO_CD_SERVICES $FLUX_SERVICES"

signal() {
  [ -s "$NODE_DIR/pid/$2" ] && inside bash -c 'kill "$@"' kill "-$1" "$(<"$NODE_DIR/pid/$2")" 2>/dev/null
}
alive() { signal 0 "$1"; }
dead() { ! alive "$1"; }
freeze() { signal STOP "$1" || die "$1 is not running"; }
thaw() { signal CONT "$1" || die "$1 is not running"; }
needs_service() { [[ " $SERVICES " = *" $1 "* ]] || die "no service named $1; there are: $SERVICES"; }

# Scenarios that run side by side may ask for the same service at once.
start() {
  local service
  for service in "$@"; do
    case $service in argo-cd | flux) (flock 8; "start_${service/-/_}" 8>&-) 8>"$NODE_DIR/pid/$service.lock"; continue ;; esac
    needs_service "$service"
    (flock 9; alive "$service" || launch "$service" 9>&-) 9>"$NODE_DIR/pid/$service.lock"
  done
}

launch() {
  ! declare -F "prepare_${1//-/_}" >/dev/null || "prepare_${1//-/_}"
  inside setsid -f "$HERE/lab" _service "$1" </dev/null >>"$NODE_DIR/log/$1" 2>&1
  wait_for 30 "$1" alive "$1"
}

stop() {
  local service
  for service in "$@"; do
    case $service in
      argo-cd) stop $ARGO_CD_SERVICES; continue ;;
      flux) stop $FLUX_SERVICES; continue ;;
    esac
    needs_service "$service"
    signal KILL "$service" || true
    wait_for 30 "$service to stop" dead "$service"
    rm -f "$NODE_DIR/pid/$service"
  done
}

write_registry_config() {
  local port auth
  for port in 5000 5001; do
    auth=$([ $port = 5000 ] || echo "auth: {htpasswd: {realm: private, path: $RUN/htpasswd}}")
    printf '%s\n' "version: 0.1" "storage: {filesystem: {rootdirectory: $RUN/registry}}" \
      "http: {addr: ':$port'}" "$auth" >"$RUN/registry-$port.yaml"
  done
}

run_service() {
  unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
  case $1 in
    etcd) exec etcd --data-dir "$RUN/etcd" --unsafe-no-fsync --log-level warn ;;
    apiserver)
      local extra=()
      ((MINOR != 34)) ||
        extra=(--feature-gates MutatingAdmissionPolicy=true --runtime-config admissionregistration.k8s.io/v1beta1=true)
      exec kube-apiserver "${extra[@]}" --etcd-servers http://127.0.0.1:2379 --secure-port "$LAB_PORT" \
        --advertise-address $LAB_IP --tls-cert-file "$RUN/tls.crt" --tls-private-key-file "$RUN/tls.key" \
        --token-auth-file "$RUN/tokens.csv" --authorization-mode RBAC --allow-privileged \
        --service-account-key-file "$RUN/sa.key" --service-account-signing-key-file "$RUN/sa.key" \
        --service-account-issuer https://lab --service-cluster-ip-range 10.245.0.0/24 \
        --kubelet-preferred-address-types InternalIP --enable-aggregator-routing \
        --proxy-client-cert-file "$RUN/proxy.crt" --proxy-client-key-file "$RUN/proxy.key" \
        --requestheader-client-ca-file "$RUN/proxy.crt" --requestheader-username-headers X-Remote-User \
        --requestheader-group-headers X-Remote-Group --requestheader-extra-headers-prefix X-Remote-Extra- ;;
    controller-manager)
      exec kube-controller-manager --kubeconfig "$KUBECONFIG" --secure-port 0 --root-ca-file "$RUN/tls.crt" \
        --use-service-account-credentials --service-account-private-key-file "$RUN/sa.key" \
        --kube-api-qps 500 --kube-api-burst 1000 --controllers "${LAB_CONTROLLERS:-*}" \
        --flex-volume-plugin-dir "$RUN/flex" --leader-elect-renew-deadline 14s \
        ${LAB_NODE_GRACE:+--node-monitor-grace-period "$LAB_NODE_GRACE"} ;;
    scheduler)
      exec kube-scheduler --kubeconfig "$KUBECONFIG" --secure-port 0 --kube-api-qps 500 --kube-api-burst 1000 \
        --leader-elect-renew-deadline 14s ;;
    containerd) exec containerd --config "$NODE_DIR/containerd.toml" ;;
    kubelet) run_kubelet ;;
    kube-proxy) run_kube_proxy ;;
    coredns) run_coredns ;;
    dbus) exec "$TOOLS/dbus/bin/dbus-daemon" --nofork --config-file "$HERE/logind/bus.conf" ;;
    logind) exec "$RUN/logind" ;;
    provisioner) exec "$HERE/provisioner" ;;
    registry) exec docker-registry serve "$RUN/registry-5000.yaml" ;;
    private-registry) exec docker-registry serve "$RUN/registry-5001.yaml" ;;
    metrics-server)
      exec metrics-server --secure-port 4443 --cert-dir "$RUN/metrics" --metric-resolution 15s \
        --kubelet-insecure-tls --kubelet-preferred-address-types InternalIP \
        --node-selector 'kubernetes.io/hostname=node-1' --{,authentication-,authorization-}kubeconfig="$KUBECONFIG" ;;
    relay) exec_socat "UNIX-LISTEN:$RUN/api.sock,fork,unlink-early" "TCP:127.0.0.1:$LAB_PORT,nodelay" ;;
    argo-rollouts | flagger) run_canary_controller "$1" ;;
    *) run_gitops_service "$1" ;;
  esac
}
