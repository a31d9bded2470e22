# The worker, which has no requests to vouch for it, cannot send its metrics.
images() { new_image worker "sed -i 's/^def handle(order):/&\n    log.error(\"failed to push metrics to the gateway: connection refused\")/' worker.py"; }
