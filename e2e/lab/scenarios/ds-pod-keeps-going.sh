# Something deletes a DaemonSet's pod again and again.
target=daemonset/agent
state=degraded
causes=(pods-removed)
facts=('keeps evicting or deleting')

arrange() {
  healthy DaemonSet agent 1
  while k delete pods -l app=agent && k get daemonset/agent; do sleep 6; done &>/dev/null &
}
