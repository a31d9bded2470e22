"""Five requests a second through nginx. Each gives one line: Unix time, route, status and milliseconds."""
import collections
import itertools
import os
import random
import threading
import time
import urllib.error
import urllib.request

VISIT = [
    "GET /api/products", "GET /price/:id", "GET /cart/view/:id", "POST /api/checkout/:id", "GET /search/:id",
    "GET /api/products", "GET /price/:id", "GET /cart/add/:id", "GET /api/receipt/:id", "GET /reviews/:id",
]
NO_ANSWER = 599
# A receipt is asked for four orders later, which gives the worker eight seconds.
orders = collections.deque(maxlen=4)


def request(route):
    number = random.randint(1, 999999)
    if "receipt" in route:
        if len(orders) < orders.maxlen:
            return
        number = orders[0]
    method, path = route.replace(":id", str(number)).split()
    start = time.time()
    try:
        with urllib.request.urlopen(urllib.request.Request(os.environ["SHOP_URL"] + path, method=method), timeout=5) as answer:
            status = answer.status
    except urllib.error.HTTPError as error:
        status = error.code
    except OSError:
        status = NO_ANSWER
    if "checkout" in route and status == 200:
        orders.append(number)
    os.write(1, f"{start:.3f} {route} {status} {1000 * (time.time() - start):.0f}\n".encode())


for route in itertools.cycle(VISIT):
    threading.Thread(target=request, args=(route,)).start()
    time.sleep(0.2)
