# Set by the shop script: the folder with the interpreters and servers, and the one for the database.
runtime: ""
data: ""
db: {password: s3cr3t-Tr0ub4dor, appPassword: s3cr3t-Tr0ub4dor}
# Each service also takes env (a map), and restarted (any text, which restarts its pods).
web: {tag: 1.0.0, replicas: 2, extra: "", apiUpstream: "shop-api:8000"}
api: {tag: 1.0.0, replicas: 3, pageSize: "10", logLevel: INFO, dbHost: shop-postgres, memory: 256Mi, args: [--threads, "4"]}
cart: {tag: 1.0.0, replicas: 2, redisURL: "redis://shop-redis:6379"}
pricing: {tag: 1.0.0, replicas: 2}
reviews: {tag: 1.0.0, replicas: 2}
search: {tag: 1.0.0, replicas: 1}
worker: {tag: 1.0.0, replicas: 1}
redis: {tag: 1.0.0, replicas: 1}
postgres: {tag: 1.0.0, replicas: 1}
