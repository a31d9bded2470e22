# The worker waits on a queue that nothing fills, and logs nothing.
images() { new_image worker "sed -i 's/brpop(\"orders\"/brpop(\"jobs\"/' worker.py"; }
