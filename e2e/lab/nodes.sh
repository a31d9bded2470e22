# Nodes beyond the first. Each has a sandbox, a containerd and a kubelet of its own.

# node ACTION NAME [OPTION...]
node() {
  (($# >= 2)) || usage
  [ "$2" != node-1 ] || die "node-1 runs the control plane: try 'lab stop kubelet'"
  case $1 in
    add) node_add "${@:2}" ;;
    stop | shutdown | drain | start) select_node "$2"; "node_$1" ;;
    remove) [ -d "$RUN/nodes/$2" ] || return 0; select_node "$2"; node_remove ;;
    *) usage ;;
  esac
}

node_add() {
  local name=$1 labels=() taints=() flags=() late=
  shift
  [[ $name =~ ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$ ]] || die "a node's name has only a-z, 0-9 and inner hyphens"
  [ ! -d "$RUN/nodes/$name" ] || die "$name has been added already: try 'lab node start $name'"
  while (($# > 0)); do
    (($# >= 2)) || usage
    case $1 in
      --zone) labels+=("topology.kubernetes.io/zone=$2") ;;
      --label) labels+=("$2") ;;
      --taint) taints+=("$2") ;;
      --max-pods) flags+=("--max-pods=$2") ;;
      --late) late=$2; taints+=("$STARTUP_TAINT") ;;
      *) usage ;;
    esac
    shift 2
  done
  ((${#labels[@]} == 0)) || flags+=("--node-labels=$(IFS=,; echo "${labels[*]}")")
  ((${#taints[@]} == 0)) || flags+=("--register-with-taints=$(IFS=,; echo "${taints[*]}")")

  (flock 9; install_node_tools; reserve_addresses "$name") 9>"$RUN/nodes.lock"
  select_node "$name"
  printf '%s\n' --healthz-port=0 "${flags[@]}" >"$NODE_DIR/kubelet.flags"
  sed "s|//127.0.0.1:|//$LAB_IP:|" "$KUBECONFIG" >"$NODE_DIR/admin.kubeconfig"
  if [ -z "$late" ]; then node_start; return; fi
  start_all_but_kubelet
  inside setsid -f "$HERE/lab" _join "$late" </dev/null >>"$NODE_DIR/log/join" 2>&1
}

# A node's number is the third byte of its address, and its pods have that and the next three.
reserve_addresses() {
  local number
  for ((number = 4; number < 256; number += 4)); do
    grep -qsx $number "$RUN"/nodes/*/number && continue
    mkdir -p "$RUN/nodes/$1"
    echo $number >"$RUN/nodes/$1/number"
    return
  done
  die "there are no addresses left: remove a node"
}

on_lab_network() { nsenter --target "$(<"$RUN/init.pid")" --net -- "$@"; }

# The kernel removes a dead node's cable only some time later.
unplug() { on_lab_network ip link delete "node$NODE_NUMBER" 2>/dev/null || true; }

plug_in() {
  unplug
  on_lab_network ip link add "node$NODE_NUMBER" type veth peer name uplink netns "$(<"$NODE_DIR/init.pid")"
  on_lab_network ip link set "node$NODE_NUMBER" master cni0 up
  inside ip link set uplink master cni0 up
}

start_all_but_kubelet() {
  power_on
  plug_in
  start containerd
  start dbus
  wait_for 30 "the message bus" inside test -S /run/dbus-socket
  start logind
  wait_for 30 "logind" inside test -e /run/logind-ready
}

has_joined() {
  local boot_id; boot_id=$(<"$NODE_DIR/cover-boot_id")
  local status='{.status.nodeInfo.bootID} {.status.conditions[?(@.type=="Ready")].status} {.spec.taints[*].key}'
  status=$(kubectl get node "$LAB_NODE" -o "jsonpath=$status") || return
  [[ $status = "$boot_id True"* && ! $status =~ node.kubernetes.io/(not-ready|unreachable) ]]
}

# It also lifts a drain's cordon.
node_start() {
  running || start_all_but_kubelet
  start kubelet
  wait_for 180 "$LAB_NODE to be ready" has_joined
  kubectl uncordon "$LAB_NODE" >/dev/null
}

# Its pods die with it, and the API server is not told.
node_stop() { power_off; unplug; }

node_shutdown() {
  running || die "$LAB_NODE is not running"
  signal TERM logind
  wait_for 90 "the kubelet to end its pods" dead logind
  node_stop
}

node_drain() { kubectl drain "$LAB_NODE" --ignore-daemonsets --delete-emptydir-data --timeout=180s >&2; }

node_remove() {
  node_stop
  kubectl delete node "$LAB_NODE" --ignore-not-found >/dev/null
  rm -rf "$NODE_DIR"
}
