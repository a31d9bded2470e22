# Each pod of the API answers 503 for products during its first 25 seconds.
images() { new_image api "sed -i 's/^def products():/&\n    if time.time() - STARTED < 25:\n        abort(503)/' app.py"; }
