# The worker throws on every order, so that no receipt is written.
images() { new_image worker "sed -i \"s/order\['total'\]/order['amount']/\" worker.py"; }
