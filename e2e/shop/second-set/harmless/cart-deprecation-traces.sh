# The cart prints a deprecation warning with a stack trace for each request.
values=(--set cart.env.NODE_OPTIONS=--trace-deprecation)
images() { new_image cart "sed -i 's/^app.use(pinoHttp.*/&\napp.use((req, res, next) => { process.emitWarning(\"req.param() will throw an error in the next major version\", \"DeprecationWarning\"); next(); });/' server.js"; }
