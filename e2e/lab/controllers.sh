# The canary controllers. Each is built, and its resources are installed, when it is first started.

CONTROLLERS="argo-rollouts flagger"

prepare_controller() {
  "build_${1//-/_}"
  kubectl apply --server-side -f "$TOOLS/crds/$1" >/dev/null
  kubectl wait --for=condition=Established -f "$TOOLS/crds/$1" >/dev/null
  kubectl create namespace "$1" --dry-run=client -o yaml | kubectl apply -f - >/dev/null
}

# Argo Rollouts imports k8s.io/kubernetes, whose own modules have to be pinned by whoever builds it.
build_argo_rollouts() {
  [ -x "$TOOLS/bin/argo-rollouts" ] && return
  local scratch staged; scratch=$(mktemp -d)
  (
    cd "$scratch" && go mod init lab
    go mod edit -replace k8s.io/kubernetes=k8s.io/kubernetes@v1.34.3
    for staged in $(awk '/=> .\/staging/ {print $1}' "$(go list -m -f '{{.GoMod}}' k8s.io/kubernetes@v1.34.3)"); do
      go mod edit -replace "$staged=$staged@v0.34.3"
    done
    build_controller argo-rollouts github.com/argoproj/argo-rollouts v1.9.1 cmd/rollouts-controller 'manifests/crds/*-crd.yaml'
  ) >&2
  rm -rf "$scratch"
}

build_flagger() {
  [ -x "$TOOLS/bin/flagger" ] && return
  local scratch; scratch=$(mktemp -d)
  (
    cd "$scratch" && go mod init lab
    build_controller flagger github.com/fluxcd/flagger v1.36.1 cmd/flagger artifacts/flagger/crd.yaml
  ) >&2
  rm -rf "$scratch"
}

# build_controller NAME MODULE VERSION PACKAGE CRD-FILES: runs in a scratch module.
build_controller() {
  echo "lab: building $1, which takes five to ten minutes"
  go get -tool "$2/$4@$3"
  mkdir -p "$TOOLS/crds/$1"
  install -m 644 "$(go list -m -f '{{.Dir}}' "$2")"/$5 "$TOOLS/crds/$1"
  # Without optimization, which takes most of the build's time.
  go build -gcflags='all=-N -l' -ldflags='-s -w' -o "$TOOLS/bin/$1" "$2/$4"
}

run_controller() {
  case $1 in
    argo-rollouts) exec argo-rollouts --kubeconfig "$KUBECONFIG" --leader-elect=false ;;
    # Nothing serves metrics at that address: a canary that wants some names its own server.
    flagger)
      exec flagger -kubeconfig "$KUBECONFIG" -mesh-provider kubernetes -port 8091 -metrics-server http://127.0.0.1:9090 \
        -control-loop-interval 2s ;;
  esac
}
