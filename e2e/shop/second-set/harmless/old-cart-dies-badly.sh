# The old cart drops its requests, throws and exits with 1 when told to stop, and the release mends that.
abrupt="sed -i 's/server.close(() => process.exit(0))/server.drain()/' server.js"
images() { new_image cart "sed -i 's/shutting down/draining connections/' server.js"; }
before() { (values=(); new_image cart "$abrupt"; upgrade "${values[@]}" --wait >/dev/null); sleep 35; }
