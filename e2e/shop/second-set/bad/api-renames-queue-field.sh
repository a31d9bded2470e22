# The API renames a field of the orders that it queues, and the worker, which is not deployed, can no longer read them.
images() { new_image api "sed -i 's/\"total\"/\"amount\"/g' app.py"; }
