# The namespaces and cgroups that a node lives in. The first node's hold the control plane too, and the PID
# namespaces of the others nest in its own, so that they end with it.

# select_node NAME: makes it the one that the other functions, and the scripts that they start, act on.
select_node() {
  export LAB_NODE=$1
  NODE_DIR=$RUN NODE_NUMBER=0
  if ! on_first_node; then
    NODE_DIR=$RUN/nodes/$1
    [ -s "$NODE_DIR/number" ] || die "no node named $1 has been added"
    NODE_NUMBER=$(<"$NODE_DIR/number")
  fi
  NODE_IP=10.244.$NODE_NUMBER.1
}

on_first_node() { [ "$LAB_NODE" = node-1 ]; }
running() { [ -s "$NODE_DIR/init.pid" ] && grep -qs "$NODE_DIR" "/proc/$(<"$NODE_DIR/init.pid")/cmdline"; }
inside() { nsenter --target "$(<"$NODE_DIR/init.pid")" --net --mount --pid --uts --cgroup -- "$@"; }

# Prints one directory per cgroup v1 hierarchy: a child of the cgroup this process is in, or of the lab's.
own_cgroups() {
  local _ controller path
  if ! on_first_node; then sed "s|\$|/node-$NODE_NUMBER|" "$RUN/cgroups"; return; fi
  while IFS=: read -r _ controller path; do
    [ -n "$controller" ] && echo "/sys/fs/cgroup/${controller#name=}${path%/}/rolltop-lab-$LAB_PORT"
  done </proc/self/cgroup
  return 0
}

# Pods' cgroups nest under the caller's, so whatever limits the caller also limits the cluster.
power_on() {
  [ -d /sys/fs/cgroup/memory ] || die "needs cgroup v1; elsewhere use kind and set KUBECONFIG"
  local nest=()
  on_first_node || nest=(nsenter --target "$(<"$RUN/init.pid")" --pid --)
  rm -rf "$NODE_DIR"/{booted,pid}
  mkdir -p "$NODE_DIR"/{log,pid}
  own_cgroups >"$NODE_DIR/cgroups"
  (
    while read -r dir; do
      mkdir -p "$dir"
      if [ -e "$dir/cpuset.cpus" ]; then
        cat "$dir/../cpuset.cpus" >"$dir/cpuset.cpus"
        cat "$dir/../cpuset.mems" >"$dir/cpuset.mems"
      fi
      echo $BASHPID >"$dir/cgroup.procs"
    done <"$NODE_DIR/cgroups"
    exec "${nest[@]}" setsid -f unshare --net --mount --pid --uts --cgroup --fork --kill-child "$HERE/lab" _boot
  ) </dev/null >>"$NODE_DIR/log/boot" 2>&1
  wait_for 30 "the namespaces" test -e "$NODE_DIR/booted"
}

power_off() {
  local init dir
  if running; then
    init=$(<"$NODE_DIR/init.pid")
    kill -KILL "$init" # the kernel ends every process in a PID namespace with its first one
    wait_for 60 "$LAB_NODE to stop" test ! -e "/proc/$init/ns/pid"
  fi
  [ -e "$NODE_DIR/cgroups" ] || return 0
  while read -r dir; do find "$dir" -depth -type d -exec rmdir {} + 2>/dev/null || true; done <"$NODE_DIR/cgroups"
}

# Runs as PID 1 of the new namespaces.
boot() {
  local outer_pid _
  read -r outer_pid _ </proc/self/stat # /proc is still the outer one here
  echo "$outer_pid" >"$NODE_DIR/init.pid"
  mount -t proc proc /proc
  mount --make-rshared /
  hostname "$LAB_NODE"
  mount_cgroups
  mount_scratch_copies
  ip link set lo up
  # Without an address of its own, a bridge takes a pod's, and the other nodes lose it when that pod goes.
  ip link add cni0 address "$(printf 02:00:00:00:00:%02x "$NODE_NUMBER")" type bridge
  ip addr add "$NODE_IP/16" dev cni0
  ip link set cni0 up
  write_node_config
  touch "$NODE_DIR/booted"
  exec bash -c 'while :; do sleep 3600 & wait; done' "$NODE_DIR" # reaps orphans
}

mount_cgroups() {
  local _ name dir
  mount -t sysfs sysfs /sys
  mount -t tmpfs cgroup /sys/fs/cgroup
  while IFS=: read -r _ name _; do
    [ -n "$name" ] || continue
    dir=/sys/fs/cgroup/${name#name=}
    mkdir "$dir"
    mount -t cgroup -o "$([[ $name = name=* ]] && echo none,)$name" cgroup "$dir"
  done </proc/self/cgroup
}

# cover PATH TEXT: only this node sees TEXT at PATH.
cover() {
  echo "$2" >"$NODE_DIR/cover-${1##*/}"
  mount --bind "$NODE_DIR/cover-${1##*/}" "$1"
}

mount_scratch_copies() {
  local path
  # The kubelet sets these machine-wide values when it starts.
  for path in /proc/sys/{vm/{overcommit_memory,panic_on_oom},kernel/{panic,panic_on_oops,keys/root_max{keys,bytes}}}; do
    [ ! -e "$path" ] || cover "$path" "$(<"$path")"
  done
  # The kubelet knows by this that its node has been restarted.
  cover /proc/sys/kernel/random/boot_id "$(</proc/sys/kernel/random/uuid)"
  # Paths that the kubelet, containerd and CNI cannot be told to move.
  mount -t tmpfs run /run
  for path in /var/lib /var/log /opt; do
    mkdir -p "$NODE_DIR/root$path"
    mount --bind "$NODE_DIR/root$path" $path
  done
  # No name server: a lookup fails at once, inside the sandbox.
  cover /etc/resolv.conf "nameserver 127.0.0.1"
}
