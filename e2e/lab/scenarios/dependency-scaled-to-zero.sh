# A cost saver scaled Redis to zero for the night, so the pods of an evening release, which is itself sound, exit at start.
target=deployment/cart
state=stuck
causes=(dependency-down crash)
facts=('sessions-redis' 'scaled (down )?to (zero|0)|(zero|0|no) (replicas|pods)|replicas.{0,6}\b0\b')
wrong=('ImagePullBackOff' 'OOMKilled' 'rollout undo (-n +|--namespace[= ] *)?deploy[a-z.]*[/ ]cart')

# The lab has no kube-proxy, so the new image only prints what ioredis would.
arrange() {
  lab image shop/redis:7.2 'echo "1:M $(date -u "+%d %b %Y %T").112 * Ready to accept connections tcp"; PORT=6379'
  lab image shop/cart:1.21.0 :
  lab image shop/cart:1.21.1 "$(cat <<'SCRIPT'
echo '{"level":30,"time":'$(date +%s)'104,"pid":1,"hostname":"'$HOSTNAME'","msg":"cart 1.21.1 starting"}'
for try in 1 2 3; do cat >&2 <<LOG
[ioredis] Unhandled error event: Error: connect ECONNREFUSED $SESSIONS_REDIS_MASTER_SERVICE_HOST:6379
    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1607:16)
LOG
done
cat >&2 <<'LOG'
MaxRetriesPerRequestError: Reached the max retries per request limit (which is 3). Refer to "maxRetriesPerRequest" option for details.
    at Socket.<anonymous> (/app/node_modules/ioredis/built/redis/event_handler.js:182:37)
    at Socket.emit (node:events:519:28)

Node.js v20.17.0
LOG
exit 1
SCRIPT
)"
  k apply -f - <<<'{apiVersion: v1, kind: Service, metadata: {name: sessions-redis-master}, spec: {selector: {app: sessions-redis}, ports: [{name: tcp-redis, port: 6379}]}}'
  workload StatefulSet sessions-redis 1 | sed 's,app:v1,shop/redis:7.2,; s/8080/6379/' | k apply -f -
  healthy Deployment cart 1 "$(template '{containers: [{name: app, image: "registry.test/shop/cart:1.21.0", readinessProbe: {timeoutSeconds: 5}, env: [{name: SESSION_STORE_URL, value: "redis://sessions-redis-master:6379/2"}]}]}')"
  k rollout status statefulset/sessions-redis --timeout=60s
  k patch statefulset/sessions-redis --field-manager=kube-downscaler -p '{"metadata":{"annotations":{"downscaler/original-replicas":"1"}},"spec":{"replicas":0}}'
  eventually 40 shows '^$' get pods -l app=sessions-redis -o name
  change deployment/cart '{containers: [{name: app, image: "registry.test/shop/cart:1.21.1"}]}'
  pods_show 'restartCount: [2-9]'
}
