# The controllers of other projects. Each is built, and its resources are installed, when it is first started.

CANARY_CONTROLLERS="argo-rollouts flagger"

# install_resources NAME NAMESPACE
install_resources() {
  kubectl apply --server-side -f "$TOOLS/crds/$1" >/dev/null
  kubectl wait --for=condition=Established -f "$TOOLS/crds/$1" >/dev/null
  kubectl create namespace "$2" --dry-run=client -o yaml | kubectl apply -f - >/dev/null
}

prepare_argo_rollouts() {
  build_controller argo-rollouts github.com/argoproj/argo-rollouts@v1.9.1 cmd/rollouts-controller 'manifests/crds/*-crd.yaml'
  install_resources argo-rollouts argo-rollouts
}

prepare_flagger() {
  build_controller flagger github.com/fluxcd/flagger@v1.36.1 cmd/flagger artifacts/flagger/crd.yaml
  install_resources flagger flagger
}

# build_controller NAME MODULE@VERSION PACKAGE CRD-FILES
build_controller() {
  [ -x "$TOOLS/bin/$1" ] && return
  local scratch package=${2%@*}${3:+/$3} pin; scratch=$(mktemp -d)
  echo "lab: building $1, which takes up to ten minutes" >&2
  (
    cd "$scratch" && go mod init lab
    for pin in $(pinned_modules "$2"); do go mod edit -replace "$pin"; done
    go get -tool "$package@${2#*@}"
    mkdir -p "$TOOLS/crds/$1"
    install -m 644 "$(go list -m -f '{{.Dir}}' "${2%@*}")"/$4 "$TOOLS/crds/$1"
    # Without optimization, which takes most of the build's time.
    go build -gcflags='all=-N -l' -ldflags='-s -w' -o "$TOOLS/bin/$1" "$package"
  ) >&2
  rm -rf "$scratch"
}

# Go follows a module's replace lines only while that is the main module, so whoever builds it from outside repeats them.
pinned_modules() {
  awk '$(NF-2) == "=>" { print ($1 == "replace" ? $2 : $1) "=" $(NF-1) "@" $NF }' <(sed 's,[[:space:]]*//.*,,' \
    "$(go list -m -f '{{.GoMod}}' "$1")" | grep ' => ')
}

run_canary_controller() {
  case $1 in
    argo-rollouts) exec argo-rollouts --kubeconfig "$KUBECONFIG" --leader-elect=false ;;
    # Nothing serves metrics at that address: a canary that wants some names its own server.
    flagger)
      exec flagger -kubeconfig "$KUBECONFIG" -mesh-provider kubernetes -port 8091 -metrics-server http://127.0.0.1:9090 \
        -control-loop-interval 2s ;;
  esac
}
