# A release mistypes a DaemonSet's node selector, and every running pod is removed.
target=daemonset/agent
state=complete
causes=(no-nodes)
facts=('os=linuxx' 'meant to run somewhere.* to revision 1')

arrange() {
  healthy DaemonSet agent 1
  change daemonset/agent '{nodeSelector: {kubernetes.io/os: linuxx}}'
}
