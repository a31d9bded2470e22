# For scenarios in which old and new pods run side by side, and differ only in what they log.

# canary OLD NEW: rolls Deployment "api" from an image that runs OLD each second to one that runs NEW, and pauses
# with three old pods and two new. It returns when the new pods are well past their start-up. $tick counts the seconds.
canary() {
  lab image "$NS/api:1" "(tick=0; while sleep 1; do tick=\$((tick + 1)); $1; done) &"
  lab image "$NS/api:2" "(tick=0; while sleep 1; do tick=\$((tick + 1)); $2; done) &"
  healthy Deployment api 3 "spec: {strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}},
    template: {spec: {containers: [{name: app, image: 'registry.test/$NS/api:1'}]}}}"
  k patch deployment/api -p "spec: {minReadySeconds: 20,
    template: {spec: {containers: [{name: app, image: 'registry.test/$NS/api:2'}]}}}"
  k wait deployment/api --for=jsonpath='{.status.replicas}'=5 --timeout=60s
  k rollout pause deployment/api
  k wait deployment/api --for=jsonpath='{.status.availableReplicas}'=5 --timeout=120s
  sleep 45
}
