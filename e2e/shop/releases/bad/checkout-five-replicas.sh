# The same fault in five replicas, so that each pod sees little of it.
before() { upgrade --set api.replicas=5 --wait >/dev/null; }
images() { new_image api "sed -i 's/total=basket.\"total\"./& + basket[\"tax\"]/' app.py"; }
