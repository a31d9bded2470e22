"""The shop's API: Flask under gunicorn, with PostgreSQL behind it. Orders go to the worker through Redis."""
import json
import logging
import os
import time

import psycopg2
import redis
from flask import Flask, abort, jsonify

logging.basicConfig(level=os.environ.get("LOG_LEVEL", "INFO"), format="%(asctime)s %(levelname)s %(name)s: %(message)s")
log = logging.getLogger("shop")
PAGE_SIZE = int(os.environ["PAGE_SIZE"])
STARTED = time.time()
app = Flask("shop")
queue = redis.Redis.from_url(os.environ["QUEUE_URL"], socket_connect_timeout=2)


def query(sql, *args):
    conn = psycopg2.connect(
        host=os.environ["DB_HOST"], user="shop", password=os.environ["DB_PASSWORD"], dbname="postgres", connect_timeout=3)
    try:
        with conn, conn.cursor() as cur:
            cur.execute(sql, args)
            return cur.fetchall()
    finally:
        conn.close()


@app.get("/healthz")
def healthz():
    return "ok"


@app.get("/api/products")
def products():
    return jsonify(query("select id, name from products limit %s", PAGE_SIZE))


@app.post("/api/checkout/<int:order>")
def checkout(order):
    basket = {"order": order, "total": 12}
    queue.lpush("orders", json.dumps(basket))
    return jsonify(total=basket["total"])


@app.get("/api/receipt/<int:order>")
def receipt(order):
    return queue.get(f"receipt:{order}") or abort(404)


log.info("shop api starting, page size %d", PAGE_SIZE)
