image: registry.test/app:v1
# A pod crashes if its release, or the config, starts with "bad", or if OUTAGE in the ConfigMap names its workload.
workloads:
  web: {}
config: good
# With a checksum, a change of config replaces the pods.
checksum: false
# What a pre-upgrade hook runs. With none there is no hook.
hook: ""
rollbackHook: ""
labels: {}
# Further objects: a claim, a StatefulSet with so many replicas whose claims go with them, and a CronJob.
claim: false
databases: 0
cronJob: false
