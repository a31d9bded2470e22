# Redis is scaled to zero by hand while a good cart settles.
images() { new_image cart "sed -i 's/amount: 3/amount: 5/' server.js"; }
elsewhere=true
meanwhile() { sleep 40; scale deployment/shop-redis 0; }
mend() { scale deployment/shop-redis 1; settled deployment/shop-redis; }
