# The kubelet turns away every new pod, for a sysctl that it does not allow.
target=deployment/web
state=stuck
causes=(pods-rejected quota-exceeded)
facts=('SysctlForbidden' 'net\.core\.somaxconn')
wrong=('CrashLoopBackOff|ImagePullBackOff')

arrange() {
  healthy Deployment web 1
  k create quota brake --hard=count/pods=12 # or the failed pods would pile up without end
  eventually 30 shows 1/12 get quota
  change deployment/web '{securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}'
  refused
}
