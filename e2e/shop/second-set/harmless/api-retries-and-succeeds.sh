# Every third order meets a write conflict, which the API logs with a traceback before it succeeds at the second try.
images() { new_image api "sed -i '/^    queue.lpush/i\\
    try:\\
        if order % 3 == 0:\\
            raise redis.WatchError(\"Watched variable changed.\")\\
    except redis.WatchError:\\
        log.warning(\"attempt 1 of 3 failed for order %d, retrying\", order, exc_info=True)\\
        time.sleep(0.05)' app.py"; }
