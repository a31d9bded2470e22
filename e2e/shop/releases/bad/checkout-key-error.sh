# The checkout reads a field that baskets lack.
images() { new_image api "sed -i 's/total=basket.\"total\"./& + basket[\"tax\"]/' app.py"; }
