# The worker takes five seconds for each order and gets one every two, so receipts are soon not there when customers ask.
trace=watching
images() { new_image worker "sed -i 's/^def handle(order):/&\n    time.sleep(5)/' worker.py"; }
