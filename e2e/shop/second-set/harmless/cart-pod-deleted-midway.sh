# A good cart is deployed, and half a minute later one of its pods is deleted, as when a node is drained.
images() { new_image cart "sed -i 's/amount: 3/amount: 4/' server.js"; }
meanwhile() {
  sleep 35
  k delete "$(k get pods -l app.kubernetes.io/component=cart --sort-by .metadata.creationTimestamp -o name | tail -1)" >/dev/null
}
