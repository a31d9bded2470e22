# A quarter of the lists of products fail, and no error is logged.
images() { new_image api "sed -i 's/^def products():/&\n    if os.urandom(1)[0] < 64:\n        return \"\", 500/' app.py"; }
