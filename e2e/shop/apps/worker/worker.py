"""Takes orders off a queue, and writes a receipt for each. It serves no requests."""
import json
import logging
import os
import signal
import sys
import time

import redis

logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
log = logging.getLogger("worker")
queue = redis.Redis.from_url(os.environ["QUEUE_URL"], socket_connect_timeout=2)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def handle(order):
    queue.set(f"receipt:{order['order']}", f"paid {order['total']}", ex=300)
    log.info("wrote the receipt for order %d", order["order"])


log.info("worker started")
while True:
    try:
        if item := queue.brpop("orders", timeout=2):
            handle(json.loads(item[1]))
    except redis.ConnectionError as error:
        log.error("cannot reach the queue: %s", error)
        time.sleep(2)
    except Exception:
        log.exception("job failed")
