# The search looks up a key that its index lacks.
images() { new_image search "sed -i 's/INDEX.get(\"default\")/INDEX.get(words)/' Search.java"; }
