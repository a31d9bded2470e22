# The list of products takes over a second. Neither gunicorn nor nginx logs durations.
trace=none
images() { new_image api "sed -i 's/^def products():/&\n    time.sleep(1.2)/' app.py"; }
