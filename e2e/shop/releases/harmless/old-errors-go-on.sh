# The worker has long logged an exception for each order that it handles all the same. Its next release does too.
noisy="sed -i 's/^def handle(order):/&\n    try:\n        order[\"coupon\"]\n    except KeyError:\n        log.exception(\"no coupon\")/' worker.py"
images() { new_image worker "$noisy; echo '# next' >>worker.py"; }
before() { (values=(); new_image worker "$noisy"; upgrade "${values[@]}" --wait >/dev/null); sleep 45; }
