# To save on logs, the cart and reviews now log only requests that fail, so both seem to have lost their traffic.
images() {
  new_image cart "sed -i 's/logger: log /logger: log, customLogLevel: (req, res, err) => err || res.statusCode >= 400 ? \"error\" : \"silent\" /' server.js"
  new_image reviews "sed -i 's/next.ServeHTTP(sent, r)/&\nif sent.status < 400 {\nreturn\n}/' main.go"
}
