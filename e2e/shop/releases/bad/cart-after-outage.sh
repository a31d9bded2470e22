# Adding to the cart throws. Redis was down until shortly before, so the old pods have errors too.
images() { new_image cart "sed -i 's/item.price.amount/item.cost.amount/' server.js"; }
before() { scale deployment/shop-redis 0; sleep 40; scale deployment/shop-redis 1; settled deployment/shop-redis; sleep 35; }
