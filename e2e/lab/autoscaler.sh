# What a node autoscaler leaves for others to see. Nothing here decides that a node is needed: the caller does.

# A cloud's node registers with this taint, and keeps it until the cloud's controller has looked at it.
STARTUP_TAINT=node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule

# join_late SECONDS: runs in the node's sandbox, so that removing the node calls it off.
join_late() {
  export KUBECONFIG=$NODE_DIR/admin.kubeconfig
  unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
  sleep "$1"
  setsid -f "$HERE/lab" _service kubelet >>"$NODE_DIR/log/kubelet" 2>&1
  wait_for 180 "$LAB_NODE to be ready" has_joined
  sleep 5
  wait_for 60 "the taint to go" kubectl taint node "$LAB_NODE" "$STARTUP_TAINT-"
}

# announce EVENT NAMESPACE POD...: tells each pod that a node is coming for it, or that none is.
announce() {
  (($# >= 3)) || usage
  local source=cluster-autoscaler message pod
  case $1 in
    TriggeredScaleUp) message='pod triggered scale-up: [{workers 2->3 (max: 10)}]' ;;
    NotTriggerScaleUp) message="pod didn't trigger scale-up: 1 max node group size reached" ;;
    Nominated) source=karpenter message='Pod should schedule on: nodeclaim/workers-x7k2p' ;;
    *) usage ;;
  esac
  for pod in "${@:3}"; do post_event $source "$2" Pod "$pod" Normal "$1" "$message"; done
}
