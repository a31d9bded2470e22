image: registry.test/app:v1
# A pod crashes if its release, or the config, starts with "bad".
workloads:
  web: {}
config: good
# With a checksum, a change of config replaces the pods.
checksum: false
# What a pre-upgrade hook runs. With none there is no hook.
hook: ""
rollbackHook: ""
labels: {}
