# A new branch for half of the carts forgets to send a response, so those customers wait until they give up.
images() { new_image cart "sed -i 's/^  const item = .*/&\n  if (req.params.id % 2) return redis.incr(\"gift-cart:\" + req.params.id);/' server.js"; }
