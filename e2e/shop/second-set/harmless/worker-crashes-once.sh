# The worker's first start dies with a traceback on a stale lock, which it clears, and its second start works.
images() { new_image worker "sed -i 's/^log.info(\"worker started\")/if queue.set(\"stale-lock-cleared\", 1, nx=True):\n    raise RuntimeError(\"the scheduler lock is held by another worker\")\n&/' worker.py"; }
