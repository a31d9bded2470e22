# A route that customers use has another name.
images() { new_image api "sed -i 's,/api/products,/api/items,' app.py"; }
