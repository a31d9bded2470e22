# Events from the controllers that the lab only stands in for.

# post_event SOURCE NAMESPACE KIND NAME TYPE REASON MESSAGE
post_event() {
  local uid now
  uid=$(kubectl -n "$2" get "$3" "$4" -o 'jsonpath={.metadata.uid}') || return
  now=$(date -u +%FT%TZ)
  kubectl -n "$2" create -f - >/dev/null <<YAML
apiVersion: v1
kind: Event
metadata: {generateName: $4-}
involvedObject: {apiVersion: v1, kind: $3, namespace: $2, name: $4, uid: $uid}
source: {component: $1}
type: $5
reason: $6
message: '${7//\'/\'\'}'
count: 1
firstTimestamp: $now
lastTimestamp: $now
YAML
}
