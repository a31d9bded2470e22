# The cart logs an error for each request while its cache is cold, and answers them all.
images() { new_image cart "sed -i 's/^app.use(pinoHttp.*/&\napp.use((req, res, next) => { if (process.uptime() < 35) log.error(\"cache miss, reading from the store\"); next(); });/' server.js"; }
