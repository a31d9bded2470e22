# A DaemonSet's selector matches no node.
target=daemonset/agent
state=complete
causes=(no-nodes)
facts=('no node' 'accelerator=gpu')
wrong=('is stuck|is degraded')

arrange() {
  healthy DaemonSet agent 1 "$(template '{nodeSelector: {accelerator: gpu}}')"
}
