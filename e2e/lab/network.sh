# Service routing and DNS, by kube-proxy and CoreDNS. A lab has them if it was started with LAB_NETWORK=services.

has_services() { [ "${LAB_NETWORK:-}" = services ]; }

install_network_tools() {
  conda_packages coredns coredns=1.8.4
  debian_packages nftables nftables libnftables1 libnftnl11 libmnl0 libxtables12 libjansson4 libedit2 libbsd0 libgmp10
}

start_network() {
  inside sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
  kubectl apply -f "$HERE/dns.yaml" >/dev/null
  start kube-proxy
  start coredns
}

run_kube_proxy() {
  export PATH=$TOOLS/nftables/usr/sbin:$PATH LD_LIBRARY_PATH=$(echo "$TOOLS"/nftables/usr/lib/*-linux-gnu)
  # The zeros leave the machine's own settings for connection tracking alone.
  exec kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode nftables --cluster-cidr 10.244.0.0/16 \
    --oom-score-adj "$(</proc/self/oom_score_adj)" --conntrack-max-per-core 0 \
    --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
}

run_coredns() {
  cat >"$RUN/Corefile" <<TEXT
cluster.local:53 {
  bind $LAB_IP
  kubernetes cluster.local {
    kubeconfig $KUBECONFIG lab
  }
}
.:53 {
  bind $LAB_IP
  template ANY ANY {
    rcode NXDOMAIN
  }
}
TEXT
  exec "$TOOLS/coredns/bin/coredns" -conf "$RUN/Corefile"
}
