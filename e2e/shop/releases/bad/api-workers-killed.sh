# The checkout crashes the worker process.
images() { new_image api "sed -i 's/^def checkout(order):/&\n    os.kill(os.getpid(), 9)/' app.py"; }
