# The worker sets the shared Redis's memory limit to 256 bytes instead of megabytes, so the cart and the API cannot write.
images() { new_image worker "sed -i 's/^log.info(\"worker started\")/queue.config_set(\"maxmemory\", 256)\n&/' worker.py"; }
