# The API asks for a column that no migration has added.
images() { new_image api "sed -i 's/select id, name/select id, title/' app.py"; }
