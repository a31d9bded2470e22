# Viewing the cart waits three seconds for suggestions that never come, logs the timeout, and answers without them.
images() { new_image cart "sed -i '/^app.use(pinoHttp/a\\
app.use(\"/cart/view\", (req, res, next) => setTimeout(() => {\\
  req.log.warn({ timeoutMs: 3000 }, \"suggestions timed out, going on without them\");\\
  next();\\
}, 3000));' server.js"; }
