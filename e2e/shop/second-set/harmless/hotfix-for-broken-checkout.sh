# The release mends a checkout that has been failing for half of the orders, right up to the deploy.
broken="sed -i 's/\"total\": 12/\"total\": 12 \/\/ (order % 2)/' app.py"
images() { new_image api "sed -i 's/\"total\": 12/\"total\": 12 \/\/ max(order % 2, 1)/' app.py"; }
before() { (values=(); new_image api "$broken"; upgrade "${values[@]}" --wait >/dev/null); sleep 25; }
