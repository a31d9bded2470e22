# A good cart is deployed just after Redis has been down.
images() { new_image cart "sed -i 's/amount: 3/amount: 4/' server.js"; }
before() { scale deployment/shop-redis 0; sleep 40; scale deployment/shop-redis 1; settled deployment/shop-redis; sleep 10; }
